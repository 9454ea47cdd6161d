// What a real API server does not do on demand.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { annotatedSettings, readConfig, settingsForPort } from '../../src/staging/check/settings.ts';
import { freshCli, scratch } from '../support/cli.ts';
import { apiServer, httpServer, listen } from '../support/loopback.ts';

const cli = freshCli();

function check(server, { user = {}, files = {}, env = {} } = {}) {
  const contexts = [{ name: 'a', context: { cluster: 'a', user: 'a' } }];
  const config = {
    'current-context': 'a',
    contexts,
    clusters: [{ name: 'a', cluster: { server } }],
    users: [{ name: 'a', user }],
  };
  const folder = scratch({ ...files, config: JSON.stringify(config) });
  const running = cli(['check', 'shop', '--kubeconfig', join(folder, 'config'), '--junit', join(folder, 'junit')], {
    env,
  });
  return running.then((result) => ({ ...result, junit: readFileSync(join(folder, 'junit'), 'utf8') }));
}

const refusing = () => apiServer(() => [201, { status: { allowed: false } }]);

test('every missing right is listed at once, also in the JUnit file, and nothing else is asked', async () => {
  const { access, requests } = await refusing();
  const { exitCode, stderr, junit } = await check(access.server);
  for (const text of [stderr, junit])
    expect(text).toMatch(/list services, list pods, list endpointslices.*create jobs.batch, get pods\/log/);
  expect([exitCode, requests.filter(({ url }) => !url.endsWith('reviews'))]).toEqual([3, []]);
});

test('a request is sent again after 429 with Retry-After', async () => {
  let count = 0;
  const port = await httpServer((_request, response) => {
    count += 1;
    response.writeHead(count <= 5 ? 429 : 201, { 'retry-after': '1', 'content-type': 'application/json' });
    response.end('{"status": {"allowed": false}}');
  });
  expect((await check(`http://127.0.0.1:${port}`)).stderr).toContain('you lack these permissions');
  expect(count).toBe(10);
});

test("tokenFile is read from beside the kubeconfig, and a plugin's prompt is shown", async () => {
  const { access, requests } = await refusing();
  await check(access.server, { user: { tokenFile: 'token' }, files: { token: 'from-file\n' } });
  expect(requests.at(-1).headers.authorization).toBe('Bearer from-file');

  const plugin = `#!/bin/sh\necho "Log in: $KUBERNETES_EXEC_INFO" >&2\necho '{"status": {"token": "from-plugin"}}'`;
  const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin', provideClusterInfo: true };
  const { stderr } = await check(access.server, { user: { exec }, files: { plugin } });
  expect(stderr.match(/Log in: (.*)/g).map((line) => JSON.parse(line.slice(8)))).toEqual([
    {
      apiVersion: exec.apiVersion,
      kind: 'ExecCredential',
      spec: { interactive: false, cluster: { server: access.server } },
    },
  ]);
  expect(requests.at(-1).headers.authorization).toBe('Bearer from-plugin');
});

test('HTTPS_PROXY is used', async () => {
  const proxy = createServer().on('connect', (_request, socket) => socket.end('HTTP/1.1 403 No\r\n\r\n'));
  // Without the proxy, the request would go to a closed port of this machine.
  const env = { HTTPS_PROXY: `127.0.0.1:${await listen(proxy)}`, NO_PROXY: '', no_proxy: '' };
  const [[{ url }]] = await Promise.all([once(proxy, 'connect'), check('https://0.0.0.0:1', { env })]);
  expect(url).toBe('0.0.0.0:1');
});

test('settings are read as people save them, and a port overrides its Service', () => {
  const text =
    '\ufeffServices:\r\n  Shop/Web:\r\n    Path: /a\r\n    timeout: 2s\r\n    ports:\r\n      80: { path: /b, status: 200 }\r\n      admin: skip\r\n';
  const { services } = readConfig(join(scratch({ 'a.yaml': text }), 'a.yaml'));
  expect(
    [{ port: 80 }, { port: 81, name: 'admin' }].map((port) => settingsForPort([services['shop/web']], port)),
  ).toEqual([
    { path: '/b', status: [200], timeout: 2 },
    { path: '/a', skip: true, timeout: 2 },
  ]);
  const annotated = (value) =>
    annotatedSettings({ metadata: { namespace: 'shop', name: 'web', annotations: { 'faultdrill/check': value } } });
  expect(annotated('skip: it is being moved')).toEqual({ skip: 'it is being moved' });
  expect(() => annotated('path: /\nstatis: 200')).toThrow(/shop\/web faultdrill\/check:2: .*statis/);
});
