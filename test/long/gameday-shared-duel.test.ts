import { readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { adminKubeconfig } from '../../src/cluster/record.ts';
import { eventId, teamDirectory } from '../../src/gameday/event/state.ts';
import { cli, home, must, onCluster, start, type } from '../support/cluster.ts';
import { afterSetUp, control, eventFile, post, refusalOf, serve, soon, stateAt, step } from '../support/gameday.ts';
import { terminalAt } from '../support/terminal.ts';

onCluster('a duel on a shared cluster', () => {
  // This is one test, because each step needs what the earlier steps did on the same server.
  test('keeps its teams apart, and scores breaks from the menu', { timeout: 1_200_000 }, async () => {
    const flags = ['--kubeconfig', (await start('label-typo')).kubeconfig, '--context', 'faultdrill'];
    const rounds = [{ duel: 'payments', minutes: 20, seed: 0 }];
    const file = eventFile({ name: 'Shared duel', teams: ['A', 'B'], rounds });
    const { server, links } = await serve(file, flags);
    onTestFinished(async () => {
      server.kill();
      await server;
      await cli(['down', '--event', file]);
    }, 300_000);
    const [a, b] = links.teams.map(({ url }) => url);
    await control(links, { action: 'start' });

    await step("a team reaches its own pods, and neither its terminal nor its pods reach another team's", async () => {
      const addressOf = (link) =>
        terminalAt(link, { id: '2' }).run(
          `kubectl get endpointslices -l kubernetes.io/service-name=payments -o jsonpath='{.items[0].endpoints[0].addresses[0]}:{.items[0].ports[0].port}'`,
        );
      const [own, other] = [await addressOf(a), await addressOf(b)];
      const { attempt, run } = terminalAt(a);
      const statuses = [];
      for (const address of [own, other]) statuses.push((await attempt(`curl -s -m 3 ${address}`)).status);
      expect(statuses).toEqual([0, 28]);
      const fetchFromPod = (address) =>
        `fetch("http://${address}",{signal:AbortSignal.timeout(3000)}).then(()=>"answer",(e)=>e.name).then(console.log)`;
      const exec = 'kubectl exec deployment/payments -- /nodejs/bin/node -e';
      expect(await run(`${exec} '${fetchFromPod(own)}'`)).toContain('answer');
      expect(await run(`${exec} '${fetchFromPod(other)}'`)).toContain('TimeoutError');
    });

    await step('a token that has expired is renewed', async () => {
      const path = adminKubeconfig(teamDirectory(home, eventId(file), 0));
      const tokenNow = () => JSON.parse(readFileSync(path, 'utf8')).users[0].user.token;
      // A cluster grants no token for less than ten minutes, so this stands in for one that is a day old.
      const expired = `e30.${Buffer.from('{"iat":0,"exp":86400}').toString('base64url')}.x`;
      writeFileSync(path, readFileSync(path, 'utf8').replace(tokenNow(), expired));
      expect((await (await post(`${a}verify`)).json()).status).toBe('solved');
      expect(tokenNow()).not.toBe(expired);
    });

    await step('a finalizer on any kind does not stop a reset', async () => {
      await terminalAt(a).run(
        `kubectl create role held --verb get --resource pods; kubectl create secret generic held
        for each in role/held secret/held service/payments deployment/payments; do kubectl patch $each -p '{"metadata":{"finalizers":["example.com/held"]}}'; done`,
      );
      await control(links, { action: 'reset', team: 0 });
      expect(await afterSetUp(links)).toEqual(['ready', 'ready']);
      expect(await terminalAt(a).run('kubectl get secrets -o name')).not.toContain('held');
    });

    await step('each team takes a fault from the menu, which writes its texts', async () => {
      const faults = ['selector-typo-payments', 'wrong-target-port-payments'];
      for (const [index, link] of [a, b].entries()) {
        const fault = (await stateAt(link)).ownBreak.menu.find((id) => id.startsWith(faults[index]));
        expect(await refusalOf(`${link}break/fault`, { fault })).toBeUndefined();
        expect(await refusalOf(`${link}break/hand-in`)).toBeUndefined();
      }
    });

    await step('each team solves the other break in the other namespace, so nobody has to prove', async () => {
      await control(links, { action: 'end' });
      expect(await afterSetUp(links)).toEqual(['ready', 'ready']);
      await control(links, { action: 'start' });
      const { teams } = await stateAt(links.facilitator);
      for (const [index, link] of [a, b].entries()) {
        const { run } = terminalAt(link);
        expect(await run("kubectl config view --minify -o jsonpath='{..namespace}'")).toMatch(`team-${2 - index}-`);
        expect(await run(`${teams[index].answers[0].fixes[0].run}\nverify`)).toMatch(/^solved/m);
      }
      await control(links, { action: 'end' });
      const { phase, teams: rows } = await stateAt(links.scoreboard);
      expect(phase).toBe('ended');
      for (const { total, duel } of rows) {
        expect(duel.score.points).toBeGreaterThanOrEqual(20);
        expect(total).toBe(100 + duel.score.points);
      }
    });

    await step("`down --event` removes the event's namespaces, and leaves one's own drill", async () => {
      expect((await cli(['down', '--event', file])).stderr).toContain('is being served');
      server.kill();
      await server;
      await must(['down', '--event', file]);
      await soon(() => type('kubectl get namespaces -o name')).not.toContain('team-');
      expect(JSON.parse(await must('status --json'))).toMatchObject({ scenario: 'label-typo', cluster: 'up' });
    });
  });
});
