import { expect, test } from 'vitest';
import { cli, must, onCluster, start, type } from '../support/cluster.ts';

const signalControllers = (signal) => must(['node', '--', 'pkill', signal, '-f', '^kube-controller-manager']);

onCluster('a drill with layers', () => {
  test('while the pods of a fixed layer are missing, verify and hint report the wait, and the hint is free', async () => {
    await start('three-layers');
    // A stopped controller creates no pods, like one in a back-off, and the test decides when it continues.
    await signalControllers('-STOP');
    try {
      await type('kubectl delete mutatingadmissionpolicybindings --all');
      await expect
        .poll(async () => (await cli('verify')).stdout, { timeout: 30_000 })
        .toMatch(/rollout\s+restart[\s\S]*^broken/m);
      expect(JSON.parse(await must('hint --json'))).toEqual({
        stage: 0,
        text: expect.stringContaining('Still waiting'),
      });
      expect(JSON.parse(await must('status --json')).hintsUsed).toBe(0);
    } finally {
      await signalControllers('-CONT');
    }
  });
});
