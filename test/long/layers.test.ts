import { expect, test } from 'vitest';
import { cli, must, onCluster, start, type } from '../support/cluster.ts';

const signalControllers = (signal) => must(['node', '--', 'pkill', signal, '-f', '^kube-controller-manager']);

onCluster('a drill with layers', () => {
  test('while a mended layer has yet to bring pods, verify and hint say so, and no hint is charged', async () => {
    await start('three-layers');
    // Stopped, the controller stands still as it does in a back-off, for as long as the test needs.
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
