import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { drillDirectory } from '../../src/cluster/home.ts';
import { activityOf } from '../../src/drill/store/activity.ts';
import { latestLog } from '../../src/drill/store/current.ts';
import { eventsOf } from '../../src/drill/store/events.ts';
import { wayFor } from '../../src/prove/by-hand/ways.ts';
import { home, must, onCluster, start, type, verdict } from '../support/cluster.ts';

const debrief = async (...flags) => JSON.parse(await must(['debrief', '--json', ...flags]));

onCluster('fixes that prove makes by hand', () => {
  afterAll(() => must('down --drill prove'));
  const whole = expect.objectContaining({ kind: 'ConfigMap' });
  const patch = { data: { 'nginx.conf': expect.any(String) } };
  const sent = {
    edit: ['patch', patch],
    apply: ['patch', expect.objectContaining(patch)],
    replace: ['update', whole],
    'server-side': ['patch', whole],
  };

  test.each([0, 1, 2, 3])('with seed %i, the log has what a person sends, and no dry run', async (seed) => {
    const way = wayFor('nginx-config-error', seed, 0);
    const { trials } = JSON.parse(await must(`prove nginx-config-error --share 0 --seed ${seed} --json`));
    expect(trials.at(-1)).toMatchObject({ kind: 'walk', ok: true, ways: [way] });
    const writes = eventsOf(latestLog(drillDirectory(home, 'prove')).read(), 'api')
      .map(({ entry }) => entry)
      .filter((entry) => entry.objectRef.resource === 'configmaps' && entry.verb !== 'get' && activityOf(entry));
    expect(writes.map(({ user, verb, requestObject }) => [user.username, verb, requestObject])).toEqual([
      ['player', ...sent[way]],
    ]);
  });
});

onCluster('ordinary play', () => {
  test("the briefing's own helm upgrade earns the full score", async () => {
    const { workspace } = await start('helm-values-typo');
    const [deploy] = /helm upgrade [^`]*/.exec(await type(`cat ${join(workspace, 'README.md')}`));
    await type(`cd ${workspace}; git revert --no-edit ':/Tidy the values'; ${deploy}`);
    expect(await verdict()).toBe('solved');
    expect(await debrief()).toMatchObject({ score: { points: 100 }, otherChanges: [], unrelatedChanges: [] });
  });

  test('"Play it again" starts the same mystery', async () => {
    const play = async (words) => {
      await must(`start ${words}`);
      await must('stop');
      return (await debrief()).layers.map(({ fault, lesson }) => [fault, lesson.cause]);
    };
    const first = await play('mystery --pool v2 --seed 3');
    const [, words] = /Play it again +faultdrill play (.*)/.exec(await must('debrief'));
    expect(await play(words)).toEqual(first);
  });

  test('on a shared cluster, a server-side apply under another field manager is shown as the fix', async () => {
    const { kubeconfig } = await start('label-typo');
    const drill = ['--drill', 'shared'];
    onTestFinished(() => must(['down', ...drill]), 300_000);
    await must(['start', 'label-typo', '--seed', '0', '--kubeconfig', kubeconfig, '--context', 'faultdrill', ...drill]);
    // The time of a field's manager is in whole seconds, and must be after the start.
    const input = `set -e; sleep 1
      kubectl patch service catalog --dry-run=client -o yaml --type json -p '[{"op":"replace","path":"/spec/selector","value":{"app":"catalog"}}]' |
        kubectl apply --server-side --field-manager mine --force-conflicts -f -`;
    await must(['shell', ...drill], { input });
    await must(['verify', ...drill]);
    expect((await debrief(...drill)).layers).toMatchObject([{ yourFix: [{ title: 'Service catalog' }] }]);
  });
});
