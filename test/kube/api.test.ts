import { expect, test } from 'vitest';
import { connect, UnreachableProblem } from '../../src/kube/api.ts';
import { ApiError, tolerate } from '../../src/kube/objects.ts';
import { accessTo, apiServer, closedPort, httpServer, tcpServer } from '../support/loopback.ts';

test.each([
  [{}, 'GET', 'application/json'],
  [{ method: 'POST', body: [{ note: 'café' }] }, 'POST', 'application/json'],
  [{ method: 'PATCH', body: { a: null } }, 'PATCH', 'application/merge-patch+json'],
  [{ method: 'PATCH', body: {}, strategic: true }, 'PATCH', 'application/strategic-merge-patch+json'],
  [{ method: 'PATCH', body: [{ op: 'remove' }] }, 'PATCH', 'application/json-patch+json'],
])('the call %j is sent as %s with the type %s', async (call, method, type) => {
  const { access, requests } = await apiServer(() => [200, { ok: true }]);
  expect(await connect(access)('/path?a=b', call)).toEqual({ ok: true });
  const headers = { 'content-type': type, accept: 'application/json', 'user-agent': 'faultdrill' };
  expect(requests).toMatchObject([{ line: `${method} /path?a=b`, headers, body: call.body }]);
});

test("every call gets new credentials, and keeps the path in the server's address", async () => {
  const { access, requests } = await apiServer();
  const credentials = async () => ({ headers: { authorization: `Bearer ${requests.length}` } });
  const api = connect({ ...access, server: `${access.server}/clusters/a`, credentials });
  await api('/api');
  await api('/apis');
  expect(requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/clusters/a/api', 'Bearer 0'],
    ['/clusters/a/apis', 'Bearer 1'],
  ]);
});

test('plain text is returned as it is, even if it is valid JSON', async () => {
  const { access } = await apiServer(() => [200, '{"level":"info"}\n']);
  expect(await connect(access)('/log')).toBe('{"level":"info"}\n');
});

test.each([
  [403, { kind: 'Status', message: 'pods is forbidden' }, 'pods is forbidden'],
  [503, 'no endpoints available\n', 'no endpoints available'],
  [500, { error: 'other' }, '{"error":"other"}'],
  [302, '', ''],
])('the status %i with %j is an ApiError', async (code, body, message) => {
  const { access } = await apiServer(() => [code, body]);
  const error = await connect(access)('/').catch((error) => error);
  expect([error.constructor, error.code, error.message]).toEqual([ApiError, code, message]);
});

const stalling = (_request, response) => response.writeHead(200).write('{');
test.concurrent.each([
  ['refuses the connection', closedPort, 15, 'ECONNREFUSED'],
  [
    'resets the connection',
    () => tcpServer((socket) => socket.on('data', () => socket.resetAndDestroy())),
    15,
    'ECONNRESET',
  ],
  ['never answers', () => httpServer(() => {}), 1, String.raw`no answer in \d+ s`],
  ['stops in the middle of its answer', () => httpServer(stalling), 1, String.raw`no answer in \d+ s`],
])('a server that %s is unreachable', async (_what, start, seconds, why) => {
  const error = await connect(accessTo(await start()))('/', { seconds }).catch((error) => error);
  expect(error).toBeInstanceOf(UnreachableProblem);
  expect(error).toMatchObject({ message: expect.stringMatching(why), next: 'Start the server.', status: 3 });
});

test('tolerate accepts only an ApiError with one of its codes', () => {
  expect(tolerate(404, 409)(new ApiError(409, 'exists'))).toBeUndefined();
  expect(() => tolerate(404)(new ApiError(403, 'forbidden'))).toThrow('forbidden');
  expect(() => tolerate(404)(Object.assign(new Error('other'), { code: 404 }))).toThrow('other');
});
