import { expect, test } from 'vitest';
import { must, onCluster } from '../support/cluster.ts';
import { control, eventFile, post, serve, soon, stateAt } from '../support/gameday.ts';

onCluster('a game day on several nodes', () => {
  test('offers a shell on each node, and the facilitator can add NetworkPolicies', async () => {
    await must('down');
    const rounds = [{ scenario: 'anti-affinity', seed: 0, minutes: 30 }];
    const { server, links } = await serve(eventFile({ name: 'Nodes', teams: ['Red'], rounds }));
    const [{ url }] = links.teams;
    try {
      await soon(async () => (await stateAt(links.facilitator)).phase, 400_000).toBe('ready');
      await control(links, { action: 'start' });
      expect((await stateAt(url)).nodes).toEqual(['node', 'worker', 'worker2']);

      const failing = async () => {
        await post(`${url}verify`);
        const { checks } = (await stateAt(url)).verdict;
        return checks.filter(({ status }) => status === 'fail').map(({ id }) => id);
      };
      expect(await failing()).toEqual(['capacity']);
      await control(links, { action: 'fault', team: 0, fault: 'default-deny' });
      await soon(failing, 60_000).toEqual(['callers', 'capacity']);
    } finally {
      server.kill();
      await server;
      await must('down');
    }
  });
});
