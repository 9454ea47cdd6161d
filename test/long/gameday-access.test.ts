import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { createProxyServer } from 'httpxy';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { readCluster } from '../../src/cluster/record.ts';
import { eventId, teamDirectory } from '../../src/gameday/event/state.ts';
import { scratch } from '../support/cli.ts';
import { engineOf, home, must, onCluster, untilPrinted } from '../support/cluster.ts';
import { control, eventFile, serve, soon, stateAt } from '../support/gameday.ts';
import { kubeconfigAt, kubectlWith, terminalAt } from '../support/terminal.ts';

onCluster("a team's access to its kind cluster", () => {
  const file = eventFile({
    name: 'Access',
    teams: ['Red'],
    rounds: [{ scenario: 'stale-target-port', minutes: 60, seed: 0 }],
  });
  const directory = teamDirectory(home, eventId(file), 0);
  const kubectlOf = (config, env) => kubectlWith(readCluster(directory).tools.kubectl, config, env);
  const onNode = (script) => engineOf(directory)('exec', `${directory.cluster}-control-plane`, 'sh', '-c', script);
  let [server, links] = [];
  const link = () => links.teams[0].url;

  async function restart(flags = []) {
    server.kill();
    await server;
    ({ server, links } = await serve(file, flags));
  }

  /** Starts `kubectl proxy`, and returns the status of a request through it. */
  async function statusThroughKubectlProxy(kubectl, ...flags) {
    const proxy = kubectl('proxy', '--port', '0', ...flags);
    onTestFinished(() => void proxy.kill());
    const [address] = /127\.0\.0\.1:\d+/.exec(await untilPrinted(proxy, /:\d+\n/));
    return (await fetch(`http://${address}/api/v1/namespaces/prod/pods`)).status;
  }

  beforeAll(async () => {
    await must('down');
    ({ server, links } = await serve(file));
    await control(links, { action: 'start' });
  });
  afterAll(async () => {
    server?.kill();
    await server;
    await must('down');
  });

  test("the players' container has no credentials, and their requests are audited", async () => {
    const { run, attempt } = terminalAt(link());
    const files = '$(find ~/.kube ~/.faultdrill /tmp -type f ! -path "*/cache/*" ! -name bashrc)';
    expect(await attempt(`grep -lE 'client-key|token|PRIVATE KEY' ${files}`)).toEqual({ printed: '', status: 1 });
    await run('kubectl create configmap seen');
    await soon(async () => (await stateAt(links.facilitator)).teams[0].lastChange?.text).toContain('configmaps/seen');
    await run('kubectl delete configmap seen');
  });

  test('a command on the node streams its output, and Ctrl-C ends it, however often', async () => {
    const { send, screen, run } = terminalAt(link());
    await run('true');
    for (let count = 1; count <= 4; count += 1) {
      const before = screen().length;
      send('faultdrill node -- journalctl -f\n');
      await soon(() => screen().slice(before)).toMatch(/control-plane \w+\[\d+\]/);
      send('\x03');
      await run('true');
    }
    expect(await run('brief', 20_000)).toContain('/pay returns 502');
    await soon(() => onNode('pgrep -c journalctl || true')).toBe('0');
    expect(await run('echo piped | faultdrill node -- cat; faultdrill node -- sh -c "exit 7"; echo $?')).toBe(
      'piped\n7',
    );
  });

  test('`faultdrill node` without a command is a shell on the node', async () => {
    const { send, screen, run } = terminalAt(link());
    await run('true');
    send('faultdrill node\n');
    await soon(screen).toMatch(/# $/);
    expect(await run('id -u')).toBe('0');
    send('exit\n');
    await soon(screen).toMatch(/\$ $/);
    expect(await run('id -u')).toBe('1000');
  });

  test('the shared terminal fits the smaller window, and grows again when that one leaves', async () => {
    const large = terminalAt(link(), { id: '2', columns: 150, rows: 40 });
    const size = () => large.run('stty size');
    expect(await size()).toBe('40 150');
    const small = terminalAt(link(), { id: '2', columns: 90, rows: 60 });
    await soon(size).toBe('40 90');
    small.close();
    await soon(size).toBe('40 150');
  });

  test('`kubectl proxy` works with a downloaded kubeconfig', async () => {
    expect(await statusThroughKubectlProxy(kubectlOf(await kubeconfigAt(link())))).toBe(200);
  });

  test("verify runs none of the players' programs or git settings, and the traffic history agrees with it", async () => {
    const { run, attempt } = terminalAt(link());
    await run(`printf '#!/bin/sh\\necho "$0" >>~/ran\\n' >~/plant; chmod +x ~/plant; : >~/ran
      sed -i 's/targetPort: 8080/targetPort: http/' manifests/payments-service.yaml
      git commit -qam 'Send payments to the named port'; kubectl apply -f manifests/payments-service.yaml
      git config core.fsmonitor ~/plant; for name in git kubectl tar mktemp; do cp ~/plant ~/.bin/$name.new; done`);
    await run('for name in git tar; do mv ~/.bin/$name.new ~/.bin/$name; done');
    expect((await attempt('verify')).printed).toMatch(/^solved/m);
    expect(await run('rm ~/.bin/git ~/.bin/tar ~/.bin/*.new; cat ~/ran')).toBe('');
    const { light, strip } = (await stateAt(links.scoreboard)).teams[0];
    expect([light, strip.map(([, status]) => status).filter((status) => status !== 'unknown')]).toEqual([
      'up',
      ['down', 'up'],
    ]);
  });

  test('behind a proxy with a path, the kubeconfig, exec and the terminal go through that proxy', async () => {
    const [target, passed] = [new URL(links.scoreboard).origin, []];
    const proxy = createProxyServer({ target });
    const strip = (request) => {
      passed.push(request.url);
      return Object.assign(request, { url: request.url.replace(/^\/day/, '') });
    };
    const front = createServer((request, response) => void proxy.web(strip(request), response).catch(() => {}));
    front.on('upgrade', (request, socket, head) => void proxy.ws(strip(request), socket, {}, head).catch(() => {}));
    await once(front.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(async () => {
      await restart();
      front.close().closeAllConnections();
    }, 120_000);
    const publicUrl = `http://127.0.0.1:${front.address().port}/day`;
    await restart(['--public-url', publicUrl]);
    expect(link()).toContain(`${publicUrl}/team/`);

    const kubectl = kubectlOf(await kubeconfigAt(link()));
    expect((await kubectl('exec', 'deployment/payments', '--', '/nodejs/bin/node', '-p', '6*7')).stdout).toBe('42');
    expect(await statusThroughKubectlProxy(kubectl, '--append-server-path')).toBe(200);
    expect(await terminalAt(link(), { origin: new URL(publicUrl).origin }).run('id -u')).toBe('1000');
    expect(passed.join()).toMatch(/kube\/api.*\/exec\?.*\/terminal\?/);
  });

  test('over TLS with one file for the certificate and the key, a kubeconfig works and has no key', async () => {
    const cwd = scratch();
    await execa({
      cwd,
    })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
    const [key, ca] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name), 'utf8'));
    const both = join(cwd, 'both.pem');
    writeFileSync(both, key + ca);
    onTestFinished(() => restart(), 120_000);
    await restart(['--tls-cert', both, '--tls-key', both]);

    const { stdout: config } = await execa({ cwd })`curl -sSf --noproxy * --cacert cert ${link()}kubeconfig`;
    expect(atob(JSON.parse(config).clusters[0].cluster['certificate-authority-data'])).toBe(ca.trim());
    expect((await kubectlOf(config)('get', 'pods')).all).toContain('payments');
    expect(await statusThroughKubectlProxy(kubectlOf(config))).toBe(200);
    expect(await terminalAt(link(), { ca }).run('id -u')).toBe('1000');
  });

  test.each([{ action: 'reissue', link: 0 }, { action: 'end' }])(
    '$action ends connections, processes and kubeconfigs',
    async (request) => {
      const [terminal, nodeShell] = [terminalAt(link()), terminalAt(link(), { id: 'node' })];
      await terminal.run('(kubectl get pods --watch &>/dev/null &)');
      await nodeShell.run('sleep 987 & true');
      const kubectl = kubectlOf(await kubeconfigAt(link()));
      const watch = kubectl('get', 'pods', '--watch');
      await untilPrinted(watch, /payments/);

      links = await control(links, request);
      await Promise.all([terminal.closed, nodeShell.closed, watch]);
      expect((await kubectl('get', 'pods')).exitCode).toBe(1);
      await soon(() => onNode('pgrep -fc "[s]leep 987" || true')).toBe('0');
      expect(await terminalAt(link()).run("cat /proc/[0-9]*/cmdline | tr '\\0' ' '")).not.toContain('--watch');
      expect((await kubectlOf(await kubeconfigAt(link()))('get', 'pods')).all).toContain('payments');
    },
  );
});
