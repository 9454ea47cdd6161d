import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import WebSocket from 'ws';
import { cliWith, scratch } from '../support/cli.ts';
import { cli, env, must, onCluster, start, tools, type, verdict } from '../support/cluster.ts';
import { control, eventFile, post, serve, soon, stateAt } from '../support/gameday.ts';

onCluster('a shared cluster', () => {
  const file = eventFile({ name: 'Shared', teams: ['A', 'B'], rounds: [{ scenario: 'ipv6-only-bind', minutes: 20 }] });
  const namespaces = () => type('kubectl get namespaces -o name');
  let [server, links, flags, before] = [];

  const socketTo = (link, options = {}) =>
    new WebSocket(`${link.replace('http', 'ws')}terminal?id=1&columns=200&rows=50`, options);
  const refusalOf = async (socket) => (await once(socket, 'error'))[0].message.slice(-3);
  async function kubectlOf({ url }) {
    const path = join(scratch({ config: await (await fetch(`${url}kubeconfig`)).text() }), 'config');
    return (...args) =>
      execa(tools().kubectl, ['--kubeconfig', path, '--cache-dir', scratch(), ...args], {
        reject: false,
        all: true,
        env: { NO_PROXY: '*' },
      });
  }

  beforeAll(async () => {
    flags = ['--kubeconfig', (await start('label-typo')).kubeconfig, '--context', 'faultdrill'];
    before = await namespaces();
    ({ server, links } = await serve(file, flags));
  });
  afterAll(async () => {
    server?.kill();
    await server;
  });

  test('before the round opens, a team reaches neither briefing, terminal nor cluster', async () => {
    const [{ url }] = links.teams;
    expect(await stateAt(url)).toMatchObject({ briefing: null, title: null });
    expect([
      await refusalOf(socketTo(url)),
      (await fetch(`${url}kube/version`)).status,
      (await post(`${url}hint`)).status,
    ]).toEqual(['403', 403, 409]);
    expect((await post(`${links.facilitator}control`, { action: 'next' })).status).toBe(409);
    await control(links, { action: 'start' });
  });

  const assets = ['', 'state', 'pages.js', 'pages.css', 'xterm.css'];
  const routes = [
    ...[...assets, 'kubeconfig', 'debrief/1', 'kube/version', 'POST verify', 'POST hint', 'POST diagnosis'].map(
      (route) => ['team', route],
    ),
    ...[...assets, 'debrief/0/1', 'results', 'results.html', 'results.csv', 'POST control'].map((route) => [
      'facilitator',
      route,
    ]),
    ...assets.map((route) => ['scoreboard', route]),
  ];
  test.each(routes)(
    "the %s route '%s' refuses no token, a wrong one, another's, and another origin",
    async (role, route) => {
      const own = { ...links, team: links.teams[0].url };
      const [origin, tokenOf] = [new URL(own.team).origin, (link) => link.split('/').at(-2)];
      const others = ['team', 'facilitator', 'scoreboard']
        .filter((each) => each !== role)
        .map((each) => tokenOf(own[each]));
      const ask = async (link, headers = {}) =>
        (await fetch(link + route.replace('POST ', ''), { method: route.startsWith('POST') ? 'POST' : 'GET', headers }))
          .status;
      for (const token of ['', 'x'.repeat(32), ...others]) expect(await ask(`${origin}/${role}/${token}/`)).toBe(401);
      expect(await ask(own[role], { origin: 'http://elsewhere.test' })).toBe(403);
    },
  );

  test("sockets check the same, and no path leads from a team's token to the facilitator's routes", async () => {
    const { origin, pathname } = new URL(links.teams[0].url);
    expect(await refusalOf(socketTo(`${origin}/team/${'x'.repeat(32)}/`))).toBe('401');
    expect(await refusalOf(socketTo(links.scoreboard))).toBe('403');
    expect(await refusalOf(socketTo(links.teams[0].url, { origin: 'http://elsewhere.test' }))).toBe('403');
    for (const dots of ['../..', '%2e%2e/%2e%2e']) {
      const [response] = await once(get(origin, { path: `${pathname}${dots}/facilitator/x/state` }), 'response');
      expect(response.resume().statusCode).toBeOneOf([400, 401]);
    }
  });

  test('a team is told nothing of another team, the answer or an unbought hint', async () => {
    const [a, b] = links.teams.map(({ url }) => url);
    // Two teammates accept the same offer.
    for (const _mate of [1, 2]) {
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

  test('a body that is too large or malformed is refused', async () => {
    const url = `${links.teams[0].url}diagnosis`;
    expect([(await post(url, { text: 'x'.repeat(40_000) })).status, (await post(url, { text: 7 })).status]).toEqual([
      413, 400,
    ]);
  });

  test("a team's kubeconfig works in its namespace, and is refused in another's and beyond the fence", async () => {
    const kubectl = await kubectlOf(links.teams[0]);
    const made = (await namespaces()).replaceAll('namespace/', '').split('\n');
    expect((await kubectl('exec', 'deployment/storefront', '--', '/nodejs/bin/node', '-p', '6*7')).all).toBe('42');
    const refused = [
      ['get', 'pods', '-n', made.find((name) => name.startsWith('team-2'))],
      ['get', 'pods', '-n', made.find((name) => /^faultdrill-(?!probe)/.test(name))],
      ['get', 'nodes'],
      ['get', 'nodes', '--as', 'admin'],
      ['delete', 'resourcequota', 'objects'],
      ['run', 'escape', '--image', 'none', '--privileged'],
      ['create', 'service', 'nodeport', 'open', '--tcp', '80'],
    ];
    for (const args of refused) expect((await kubectl(...args)).all, args.join(' ')).toMatch(/forbidden/i);
  });

  test("hints and the fix work as printed in the team's pod", async () => {
    const [own, others] = (await stateAt(links.facilitator)).teams.map(({ answers }) => answers[0]);
    const { hints, fixes } = own;
    expect(others.fixes[0].run).toBe(fixes[0].run.replaceAll('team-1', 'team-2'));
    expect(others.fixes[0].run).toContain('team-2');
    const socket = socketTo(links.teams[0].url);
    let screen = '';
    socket.on('message', (data) => (screen += data));
    await soon(() => screen).toContain('Other commands');
    socket.send(
      Buffer.from(
        `${hints.flatMap((hint) => hint.match(/^ {4}.*/gm) ?? []).join('; ')}; ${fixes[0].run.replaceAll('\n', '; ')}; verify\n`,
      ),
    );
    await soon(() => screen, 120_000).toMatch(/^(solved|broken|workaround|unknown)/m);
    expect(screen).toMatch(/v6only:1[\s\S]*^solved/m);
    expect((await stateAt(links.facilitator)).teams[0]).toMatchObject({
      points: 100,
      lastChange: { text: expect.stringContaining('catalog') },
    });

    const closed = once(socket, 'close');
    const old = links.teams[0].url;
    links = await control(links, { action: 'reissue', link: 0 });
    await closed;
    expect([(await fetch(old)).status, (await fetch(links.teams[0].url)).status]).toEqual([401, 200]);
  });

  test('a pause stops the clock and the verdicts, and too many requests are refused', async () => {
    await control(links, { action: 'pause' });
    await control(links, { action: 'extend', minutes: 5 });
    const { elapsed } = await stateAt(links.scoreboard);
    const statuses = await Promise.all(
      Array.from({ length: 130 }, async () => (await post(`${links.teams[1].url}verify`)).status),
    );
    expect(new Set(statuses)).toEqual(new Set([409, 429]));
    expect(await stateAt(links.scoreboard)).toMatchObject({ elapsed, seconds: 1500 });
  });

  test('it resumes over TLS, with a kubeconfig that trusts it, and finishing removes only what it made', async () => {
    await control(links, { action: 'start' });
    server.kill('SIGKILL');
    await server;
    const cwd = scratch();
    await execa({
      cwd,
    })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
    ({ server, links } = await serve(file, [...flags, '--tls-cert', join(cwd, 'cert'), '--tls-key', join(cwd, 'key')]));
    const curl = async (...args) =>
      (await execa('curl', ['-sSf', '--noproxy', '*', '--cacert', 'cert', ...args], { cwd })).stdout;
    writeFileSync(join(cwd, 'config'), await curl(`${links.teams[0].url}kubeconfig`));
    expect(
      (await execa(tools().kubectl, ['--kubeconfig', 'config', '--cache-dir', 'cache', 'get', 'pods'], { cwd })).stdout,
    ).toContain('catalog');
    await curl('-d', '{"action":"finish"}', `${links.facilitator}control`);
    await soon(namespaces, 120_000).toBe(before);
  });

  test('start --context gives one person a namespace', async () => {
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
