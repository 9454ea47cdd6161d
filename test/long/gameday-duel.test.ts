import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cli, must, onCluster, remains } from '../support/cluster.ts';
import {
  afterSetUp,
  breakTexts,
  control,
  eventFile,
  post,
  refusalOf,
  serve,
  soon,
  stateAt,
  step,
  writeBreak,
} from '../support/gameday.ts';
import { decoded } from '../support/secrets.ts';
import { kubeconfigAt, terminalAt } from '../support/terminal.ts';

const setTargetPort = (value) =>
  `kubectl patch service catalog --type json -p '[{"op":"replace","path":"/spec/ports/0/targetPort","value":${value}}]'`;

onCluster('a duel on kind', () => {
  // This is one test, because each step needs what the earlier steps did, and two clusters take minutes to create.
  test('is played through every stage, and its server is killed in each', { timeout: 1_800_000 }, async () => {
    await must('down');
    const rounds = [{ duel: 'shop', breakMinutes: 20, minutes: 20, seed: 0 }];
    const file = eventFile({ name: 'Duel', teams: ['Red', 'Blue'], rounds });
    let { server, links } = await serve(file);
    onTestFinished(async () => {
      server.kill();
      await server;
      await must('down');
    }, 300_000);
    const [red, blue] = links.teams.map(({ url }) => url);
    const typed = 'Canary7pw9Xy';
    const handIn = () => refusalOf(`${red}break/hand-in`);
    async function killAndResume() {
      server.kill('SIGKILL');
      await server;
      ({ server } = await serve(file));
      return afterSetUp(links);
    }

    await step('a break is refused without its texts, and while traffic flows', async () => {
      await control(links, { action: 'start' });
      expect(await handIn()).toMatch(/Write the page, hint 1, hint 2, hint 3 and the cause first/);
      await writeBreak(red);
      expect(await handIn()).toMatch(/Real traffic still gets through/);
      await terminalAt(red).run(`${setTargetPort(1)}; kubectl create secret generic extra --from-literal key=${typed}`);
    });

    await step('the break and its texts survive a SIGKILL', async () => {
      expect(await killAndResume()).toEqual(['ready', 'ready']);
      expect(await stateAt(red)).toMatchObject({ phase: 'running', ownBreak: { texts: breakTexts } });
    });

    await step(
      'a break is refused if it touches the probe, leaves a way back in, or locks the fixers out',
      async () => {
        const { run } = terminalAt(red);
        const cases = [
          [
            'kubectl -n faultdrill-probe create configmap noise',
            'kubectl -n faultdrill-probe delete configmap noise',
            /belongs to faultdrill's probe/,
          ],
          [
            'kubectl create clusterrolebinding back --clusterrole cluster-admin --user system:anonymous',
            'kubectl delete clusterrolebinding back',
            /back into the cluster/,
          ],
          [
            'faultdrill node -- mv /usr/bin/script /usr/bin/hidden',
            'faultdrill node -- mv /usr/bin/hidden /usr/bin/script',
            /locked out, because no shell starts/,
          ],
        ];
        for (const [change, undo, reason] of cases) {
          await run(change);
          expect(await handIn(), change).toMatch(reason);
          await run(undo);
        }
      },
    );

    await step("handing in ends the breakers' terminals and kubeconfigs", async () => {
      const terminal = terminalAt(red);
      await terminal.run('echo private-note >~/notes; history -a; (sleep 987 &); faultdrill node -- echo on-the-node');
      const { server: api } = JSON.parse(await kubeconfigAt(red)).clusters[0].cluster;
      expect((await fetch(`${api}/version`)).status).toBe(200);
      expect(await handIn()).toBeUndefined();
      await terminal.closed;
      expect([(await fetch(`${api}/version`)).status, await terminalAt(red).refusal]).toEqual([401, 403]);
    });

    await step(
      'the clusters rotate through a SIGKILL, and Red gets a drawn fault, as Blue handed in nothing',
      async () => {
        await control(links, { action: 'end' });
        expect(await killAndResume()).toEqual(['ready', 'ready']);
        await control(links, { action: 'start' });
        expect(await stateAt(blue)).toMatchObject({
          duel: { stage: 'fix' },
          briefing: expect.stringContaining(breakTexts.page),
          ownBreak: { whyDrawn: 'No break was handed in.' },
        });
        expect(JSON.stringify(await stateAt(blue))).not.toContain(breakTexts.cause);
        await soon(async () => (await stateAt(links.scoreboard)).teams.map(({ light }) => light)).toEqual([
          'down',
          'down',
        ]);
      },
    );

    await step('the fixers find no trace of the breakers, who can watch but cannot type', async () => {
      const fixers = terminalAt(blue);
      const traces = await fixers.attempt(
        `cat ~/notes ~/.bash_history /proc/*/cmdline; faultdrill node -- sh -c 'grep -rhoE "on-the-[n]ode|value.:[1]}" /root /var/log'`,
      );
      expect(traces.printed).not.toMatch(/private-note|sleep.987|on-the-node|value.:1\}/);
      const watching = terminalAt(red, { route: 'watch' });
      await soon(watching.screen).toContain('Other commands');
      watching.send('touch ~/typed-by-red\n');
      expect(await fixers.run('kubectl get service catalog -o yaml; ls ~')).not.toContain('typed-by-red');
      await soon(watching.screen).toContain('targetPort: 1');
      const diagnosis = await post(`${blue}diagnosis`, { text: `Not ${typed}` });
      expect(await diagnosis.json()).toEqual({ text: 'Not (hidden)' });
      expect(await fixers.run('hint --yes')).toBe(breakTexts.hint1);
      expect((await fixers.attempt('verify')).printed).toMatch(/^broken/m);
    });

    await step('the fixing goes on after a SIGKILL, and Red solves its drawn fault', async () => {
      expect(await killAndResume()).toEqual(['ready', 'ready']);
      expect((await stateAt(blue)).hints).toEqual([{ stage: 1, text: breakTexts.hint1, cost: 10 }]);
      const [{ fixes }] = (await stateAt(links.facilitator)).teams[0].answers;
      expect(await terminalAt(red).run(`${fixes[0].run}\nverify`, 240_000)).toMatch(/^solved/m);
      await terminalAt(blue).run('kubectl scale deployment storefront --replicas 0');
    });

    await step("Red proves its break after a SIGKILL, with the fixers' changes undone", async () => {
      await control(links, { action: 'end' });
      await afterSetUp(links);
      await control(links, { action: 'start' });
      await killAndResume();
      expect(await stateAt(red)).toMatchObject({ seconds: 300, duel: { stage: 'prove' }, readiness: 'ready' });
      expect([(await stateAt(blue)).team.duel.hasTask, await terminalAt(blue).refusal]).toEqual([false, 403]);
      expect((await stateAt(red)).team.total).toBe(100);
      expect(await terminalAt(red).run(`${setTargetPort('"http"')}\nverify`)).toMatch(/^solved/m);
      await control(links, { action: 'end' });
      expect((await stateAt(links.scoreboard)).teams.map(({ total }) => total)).toEqual([170, 0]);
    });

    let saved;
    await step("the debrief has the breakers' commands beside what the fixers looked at", async () => {
      await killAndResume();
      const debrief = await (await fetch(`${blue}debrief/1`)).text();
      expect(debrief).toMatch(
        /What the breakers did.*?patched services\/catalog.*?on-the-node.*?What the fixers looked at.*?services\/catalog/s,
      );
      expect(debrief).toContain('PAGE: &lt;b&gt;the shop');
      saved = await (await post(`${links.facilitator}scenario/0/1`)).json();
      const source = decoded(readFileSync(join(saved.folder, 'scenario.ts'), 'utf8'));
      expect([source.includes('name: extra'), source.includes(typed)]).toEqual([true, false]);
      expect(saved.notCaptured.join()).toMatch(/Commands on the node: .*echo on-the-node/);
    });

    await step('the event is removed, and `prove` takes the saved break', async () => {
      server.kill();
      await server;
      await must(['down', '--event', file]);
      expect(await remains()).toEqual([]);
      const { exitCode, all } = await cli(['prove', saved.id, '--scenarios', saved.folder, '--seed', '5']);
      expect(exitCode, all).toBe(0);
    });
  });
});
