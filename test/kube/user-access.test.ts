import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { connect } from '../../src/kube/api.ts';
import { userAccess } from '../../src/kube/user-access.ts';
import { scratch } from '../support/cli.ts';
import { apiServer } from '../support/loopback.ts';

// No test may read the developer's own kubeconfig.
beforeEach(() => {
  for (const name of ['KUBECONFIG', 'KUBERNETES_SERVICE_HOST']) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', scratch());
});
afterEach(() => vi.unstubAllEnvs());

/** A kubeconfig with one cluster, user and context, which all have this name. */
const configOf = (
  name,
  { server = 'https://127.0.0.1:1', user = { token: name }, cluster, namespace, current = name } = {},
) =>
  JSON.stringify({
    'current-context': current,
    clusters: [{ name, cluster: { server, ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  });

const filesOf = (...texts) => texts.map((config) => join(scratch({ config }), 'config')).join(delimiter);
const plainHttp = ({ server }) => ({ server: `${server}/`, cluster: { 'insecure-skip-tls-verify': true } });

test('the flag comes before KUBECONFIG, which comes before ~/.kube/config', () => {
  vi.stubEnv('HOME', scratch({ '.kube/config': configOf('home') }));
  expect(userAccess({})).toMatchObject({ context: 'home', namespace: 'default' });
  vi.stubEnv('KUBECONFIG', filesOf(configOf('variable')));
  expect(userAccess({}).context).toBe('variable');
  expect(userAccess({ kubeconfig: filesOf(configOf('flag')) }).context).toBe('flag');
});

test('files are merged: the first entry of a name and the first current context win, and missing files are skipped', async () => {
  const { access, requests } = await apiServer();
  const files = filesOf(
    configOf('a', { ...plainHttp(access), user: { token: 'first' }, namespace: 'shop', current: '' }),
    configOf('a', { user: { token: 'second' }, namespace: 'other' }),
    configOf('b'),
  );
  const kubeconfig = [join(scratch(), 'absent'), '', files].join(delimiter);
  const merged = userAccess({ kubeconfig });
  expect(merged).toMatchObject({ context: 'a', namespace: 'shop', server: access.server, kubeconfig: files });
  await connect(merged)('/version');
  expect(requests).toMatchObject([{ url: '/version', headers: { authorization: 'Bearer first' } }]);
  expect(userAccess({ kubeconfig, context: 'b' })).toMatchObject({ context: 'b', server: 'https://127.0.0.1:1' });
});

test("a context may use another file's cluster, whose paths are relative to that file", async () => {
  const other = scratch({ config: configOf('a', { cluster: { 'certificate-authority': 'ca.crt' } }), 'ca.crt': 'CA' });
  const mine = { 'current-context': 'mine', contexts: [{ name: 'mine', context: { cluster: 'a', user: 'a' } }] };
  const access = userAccess({ kubeconfig: [filesOf(JSON.stringify(mine)), join(other, 'config')].join(delimiter) });
  expect([access.context, String((await access.credentials()).ca)]).toEqual(['mine', 'CA']);
});

test.each([
  ['no file', () => ({ kubeconfig: join(scratch(), 'absent') }), /no kubeconfig at .*absent/, '--kubeconfig'],
  ['no default file', () => ({}), /no kubeconfig at .*\.kube\/config/, '--kubeconfig'],
  [
    'an unknown context',
    () => ({ kubeconfig: filesOf(configOf('a'), configOf('b')), context: 'c' }),
    /context "c"/,
    'a, b.',
  ],
  ['no current context', () => ({ kubeconfig: filesOf(configOf('a', { current: '' })) }), /no current context/, ': a.'],
  // The message must not quote the file.
  [
    'bad YAML',
    () => ({ kubeconfig: filesOf('token: hunter2\nusers: [') }),
    /^(?!.*hunter2).*cannot be read/s,
    'Fix it',
  ],
])('%s is a usage error', (_what, choice, message, next) => {
  expect(() => userAccess(choice())).toThrow(
    expect.objectContaining({
      status: 2,
      message: expect.stringMatching(message),
      next: expect.stringContaining(next),
    }),
  );
});

const apiVersion = 'client.authentication.k8s.io/v1';
const plugin = (script) => ({ exec: { apiVersion, command: 'sh', args: ['-c', script] } });

test('a credential plugin runs once for a burst of requests', async () => {
  const { access, requests } = await apiServer();
  const runs = join(scratch(), 'runs');
  const credential = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token: 'issued' } });
  const user = plugin(`echo run >>'${runs}'; echo '${credential}'`);
  const api = connect(userAccess({ kubeconfig: filesOf(configOf('a', { ...plainHttp(access), user })) }));
  await Promise.all([api('/1'), api('/2'), api('/3')]);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill('Bearer issued'));
  expect(readFileSync(runs, 'utf8')).toBe('run\n');
});

test('a credential plugin that fails is reported with its message', async () => {
  const access = userAccess({ kubeconfig: filesOf(configOf('a', { user: plugin('echo expired >&2; exit 1') })) });
  await expect(access.credentials()).rejects.toThrow('Could not get credentials for context a: expired');
});

test('an empty file is skipped, as kubectl does', () => {
  expect(userAccess({ kubeconfig: filesOf('', configOf('a')) }).context).toBe('a');
});

test('a plain HTTP server, such as `kubectl proxy`, needs no TLS setting', async () => {
  const { access } = await apiServer(() => [200, 'ok']);
  const kubeconfig = filesOf(configOf('a', { server: access.server }));
  expect(await connect(userAccess({ kubeconfig }))('/healthz')).toBe('ok');
});
