import { expect, test } from 'vitest';
import { cli, must, onCluster, share, start, type, verdict } from '../support/cluster.ts';
import { step } from '../support/step.ts';

const generation = () => must('kubectl -- get deployment api -o jsonpath={.metadata.generation}');

const plays = {
  async 'a fault that shows only over time is disrupted by verify alone, which says so first'() {
    await start('errors-during-rollout');
    const before = await generation();
    await step('the briefing says what verify will do', async () =>
      expect((await must('brief')).replace(/\s+/g, ' ')).toContain('start a rollout of api'),
    );

    await step('a hint and the status start no rollout', async () => {
      expect(JSON.parse(await must('hint --json')).stage).toBe(1);
      await must('status');
      expect(await generation()).toBe(before);
    });

    await step('verify announces the rollout on standard error, and its JSON stays whole', async () => {
      const { stdout, stderr } = await cli('verify --json');
      expect([JSON.parse(stdout).status, stderr]).toEqual([
        'broken',
        expect.stringContaining('will now start a rollout'),
      ]);
      expect(await generation()).not.toBe(before);
    });

    await step('the answer passes', async () => {
      await must('solve --yes');
      expect(await must('debrief --format md')).toContain('preStop');
    });
  },

  async 'a drill whose API server is down is broken and not unknown, gives hints, and can be reset and left'() {
    await start('apiserver-down');
    expect([await verdict(), JSON.parse(await must('status --json')).cluster]).toEqual(['broken', 'up']);
    expect(JSON.parse(await must('hint --json')).stage).toBe(1);
    await must('reset --yes');
    expect(await verdict()).toBe('broken');
    await start('label-typo');
    expect(await type('kubectl get deployments -o name')).toContain('catalog');
  },
};

onCluster('drills that verify cannot judge with one look', () => {
  test.each(share(Object.entries(plays)))('%s', (_name, play) => play());
});
