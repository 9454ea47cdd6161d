import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readCluster } from '../../src/cluster/record.ts';
import { cli, directory, must, onCluster, verdict } from '../support/cluster.ts';

onCluster('a port that is taken while the cluster is created', () => {
  // kind fails on the control plane's node, while the workers are still being created.
  test('costs several nodes neither their start nor their speed-ups', async () => {
    await must('down');
    const starting = cli('start anti-affinity');
    const taken = await vi.waitFor(() => readCluster(directory).hostPort, { timeout: 400_000, interval: 10 });
    const server = createServer().listen(taken, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');

    const { exitCode, stderr } = await starting;
    expect(exitCode, stderr).toBe(0);
    expect(readCluster(directory), stderr).toMatchObject({ plain: false, nodeCount: 3 });
    expect(readCluster(directory).hostPort).not.toBe(taken);
    expect(await verdict()).toBe('broken');
  });
});
