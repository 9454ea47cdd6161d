import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { cliWith } from '../support/cli.ts';
import { cli, env, must, onCluster, start, tools, type, verdict } from '../support/cluster.ts';
import { control, eventFile, post, serve, soon, stateAt, step } from '../support/gameday.ts';
import { kubeconfigAt, kubectlWith, terminalAt } from '../support/terminal.ts';

onCluster('a shared cluster', () => {
  const file = eventFile({ name: 'Shared', teams: ['A', 'B'], rounds: [{ scenario: 'ipv6-only-bind', minutes: 20 }] });
  const namespaces = () => type('kubectl get namespaces -o name');
  let flags;

  const kubectlOf = async ({ url }, extraEnv) => kubectlWith(tools().kubectl, await kubeconfigAt(url), extraEnv);

  beforeAll(async () => {
    flags = ['--kubeconfig', (await start('label-typo')).kubeconfig, '--context', 'faultdrill'];
  });

  // This is one test, because each step needs what the earlier steps did on the same server.
  test('two teams play a round, each in its own namespace', { timeout: 1_200_000 }, async () => {
    const before = await namespaces();
    let { server, links } = await serve(file, flags);
    onTestFinished(async () => {
      server.kill();
      await server;
      // If a step failed, the teams' namespaces still exist.
      await must(['down', '--event', file]);
    }, 300_000);

    await step('before the round starts, a team has no briefing, no terminal and no cluster access', async () => {
      const [{ url }] = links.teams;
      expect(await stateAt(url)).toMatchObject({ briefing: null, title: null });
      expect([
        await terminalAt(url).refusal,
        (await fetch(`${url}kube/version`)).status,
        (await post(`${url}hint`)).status,
      ]).toEqual([403, 403, 409]);
      expect((await post(`${links.facilitator}control`, { action: 'next' })).status).toBe(409);
      await control(links, { action: 'start' });
    });

    await step("a team sees neither another team's data, the answer, nor a hint that it has not bought", async () => {
      const [a, b] = links.teams.map(({ url }) => url);
      // Two teammates accept the same offer.
      for (const _teammate of [1, 2]) {
        const response = await post(`${b}hint`, { agreed: 10, taken: 0 });
        expect(response.status, await response.text()).toBe(200);
      }
      await post(`${b}diagnosis`, { text: 'our secret' });
      await control(links, { action: 'message', team: 1, text: 'only for B' });
      expect(await (await post(`${a}hint`, { team: 1 })).json()).toEqual({ stage: 1, cost: 10, taken: 0 });
      const { hints, messages } = await stateAt(b);
      expect([hints.length, messages]).toEqual([1, ['only for B']]);
      for (const link of [a, links.scoreboard])
        expect(JSON.stringify(await stateAt(link))).not.toMatch(/our secret|only for B|Start with the pods|ipv6/i);
      expect((await fetch(`${a}debrief/1`)).status).toBe(409);
    });

    await step(
      "a team's kubeconfig works in its namespace, and the tenant policy forbids everything else",
      async () => {
        const kubectl = await kubectlOf(links.teams[0]);
        const names = (await namespaces()).replaceAll('namespace/', '').split('\n');
        expect((await kubectl('get', 'pods')).all).toContain('storefront');
        const refused = [
          ['get', 'pods', '-n', names.find((name) => name.startsWith('team-2'))],
          ['get', 'pods', '-n', names.find((name) => /^faultdrill-(?!probe)/.test(name))],
          ['get', 'nodes'],
          ['get', 'nodes', '--as', 'admin'],
          ['delete', 'resourcequota', 'objects'],
          ['run', 'escape', '--image', 'none', '--privileged'],
          ['create', 'service', 'nodeport', 'open', '--tcp', '80'],
        ];
        for (const args of refused) expect((await kubectl(...args)).all, args.join(' ')).toMatch(/forbidden/i);
      },
    );

    await step('kubectl exec works over both WebSocket and SPDY', async () => {
      for (const useWebSocket of ['true', 'false']) {
        const kubectl = await kubectlOf(links.teams[0], { KUBECTL_REMOTE_COMMAND_WEBSOCKETS: useWebSocket });
        const { stdout, stderr } = await kubectl(
          'exec',
          '-v=6',
          'deployment/storefront',
          '--',
          '/nodejs/bin/node',
          '-p',
          '6*7',
        );
        expect(stdout, stderr).toBe('42');
        // A SPDY upgrade is a POST. kubectl would also send one if the WebSocket upgrade failed.
        expect(/POST.*\/exec\?/.test(stderr), stderr).toBe(useWebSocket === 'false');
      }
    });

    await step("hints and the fix work as printed in the team's pod, and a new link closes the terminal", async () => {
      const [own, others] = (await stateAt(links.facilitator)).teams.map(({ answers }) => answers[0]);
      const { hints, fixes } = own;
      expect(others.fixes[0].run).toBe(fixes[0].run.replaceAll('team-1', 'team-2'));
      expect(others.fixes[0].run).toContain('team-2');
      const terminal = terminalAt(links.teams[0].url);
      const commands = [...hints.flatMap((hint) => hint.match(/^ {4}.*/gm) ?? []), fixes[0].run, 'verify'];
      expect(await terminal.run(commands.join('\n'))).toMatch(/v6only:1[\s\S]*^solved/m);
      expect((await stateAt(links.facilitator)).teams[0]).toMatchObject({
        points: 100,
        lastChange: { text: expect.stringContaining('catalog') },
      });

      const teammate = terminalAt(links.teams[0].url, { columns: 90 });
      await soon(() => teammate.run('stty size; echo ż; cat ~/.kube/config | grep -c token || true')).toBe(
        '50 90\nż\n0',
      );
      expect((await teammate.attempt('faultdrill node -- true')).printed).toContain('no node access');

      const old = links.teams[0].url;
      links = await control(links, { action: 'reissue', link: 0 });
      await Promise.all([terminal.closed, teammate.closed]);
      expect([(await fetch(old)).status, (await fetch(links.teams[0].url)).status]).toEqual([401, 200]);
    });

    await step('a pause stops the clock and the verdicts, and too many requests are refused', async () => {
      await control(links, { action: 'pause' });
      await control(links, { action: 'extend', minutes: 5 });
      const { elapsed } = await stateAt(links.scoreboard);
      const statuses = await Promise.all(
        Array.from({ length: 130 }, async () => (await post(`${links.teams[1].url}verify`)).status),
      );
      expect(new Set(statuses)).toEqual(new Set([409, 429]));
      expect(await stateAt(links.scoreboard)).toMatchObject({ elapsed, seconds: 1500 });
    });

    await step("the event resumes after a SIGKILL, and finishing removes only the event's namespaces", async () => {
      await control(links, { action: 'start' });
      server.kill('SIGKILL');
      await server;
      ({ server, links } = await serve(file, flags));
      expect(await terminalAt(links.teams[0].url).run('kubectl get pods')).toContain('catalog');
      await control(links, { action: 'finish' });
      await soon(namespaces, 120_000).toBe(before);
      expect((await stateAt(links.facilitator)).teams[0].answers[0].fixes[0].run).toContain('team-1');
    });
  });

  test('start --context gives one person a namespace', async () => {
    const before = await namespaces();
    const solo = cliWith({ ...env, FAULTDRILL_DRILL: 'solo' });
    expect(await solo(['start', 'dropped-packets', ...flags])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('root on a node'),
    });
    const started = await solo(['start', 'label-typo', ...flags]);
    expect(started.stdout, started.all).toContain('port-forward');
    expect(await verdict(solo)).toBe('broken');
    expect((await solo('kubectl -- get pods -n shop')).stderr).toContain('Forbidden');
    expect((await solo('solve --yes')).exitCode).toBe(0);
    await must('down --drill solo');
    expect([await namespaces(), (await cli('status')).exitCode]).toEqual([before, 0]);
  });
});
