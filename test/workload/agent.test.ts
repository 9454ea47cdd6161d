import { createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import { expect, test, vi } from 'vitest';
import { howToAsk } from '../../src/staging/check/question.ts';
import { probe } from '../../src/workload/agent/probe.ts';
import { closedPort, host, listen } from '../support/loopback.ts';
import { keyPair, serversSource } from '../support/servers.ts';

// Inside a pod, the probe would first connect to that cluster's API server.
vi.stubEnv('KUBERNETES_SERVICE_HOST', '');
const servers = runInThisContext(serversSource)(createRequire(import.meta.url), await keyPair());

async function ask(port, name, settings = {}) {
  const service = { metadata: { name: 'a', namespace: 'b' }, spec: {} };
  const { question, candidates } = howToAsk({ service, port: { name, port: 1 }, endpoints: [] }, settings);
  const [{ protocol, always }] = await probe([
    { question, detect: { candidates, at: [{ host, port }] }, always: [{ host, port }], onFailure: [] },
  ]);
  const [{ ok, detail, isWrong, status, outcome }] = always;
  return `${protocol}: ${ok ? 'ok' : isWrong ? 'wrong answer' : (detail ?? status ?? outcome)}`;
}

test.concurrent.each([
  ['http', 'api', 'http: ok'],
  ['http', 'https', 'http: ok'],
  ['http-503', 'api', 'http: 503'],
  ['https', 'http', 'https: ok'],
  ['mtls', 'https', 'tls: ok'],
  ['tls', 'tls', 'tls: ok'],
  ['h2c', 'api', 'h2c: ok'],
  ['grpc', 'api', 'grpc: ok'],
  ['grpc-bare', 'grpc', 'grpc: ok'],
  ['grpc-sick', 'http', 'grpc: gRPC NOT_SERVING'],
  ['grpcs', 'api', 'grpcs: ok'],
  ['banner', 'api', 'tcp: ok'],
  ['banner', 'http', 'http: another protocol'],
  ['silent', 'api', 'tcp: ok'],
  ['reset', 'postgres', 'postgres: reset'],
  ['close', 'api', 'tcp: closed'],
  ['http-503', 'redis', 'tcp: ok'],
  ['silent', 'http', 'http: no answer', { timeout: 1 }],
  ['http', 'http', 'http: wrong answer', { body: '^bye' }],
  ['banner', 'smtp', 'tcp: ok', { body: '^220' }],
])('a server of the kind %s, on a port called %s, gives "%s"', async (kind, name, expected, settings) => {
  expect(await ask(await listen(servers[kind]()), name, settings)).toBe(expected);
});

test('a closed port is refused', async () => expect(await ask(await closedPort(), 'http')).toBe('http: refused'));

test("the probe waits while its connections are refused, as they are before a mesh's sidecar listens", async () => {
  const port = await closedPort();
  vi.stubEnv('KUBERNETES_SERVICE_HOST', host);
  vi.stubEnv('KUBERNETES_SERVICE_PORT', String(port));
  const answer = ask(port, 'http');
  await new Promise((resolve) => setTimeout(resolve, 500));
  const late = servers.http().listen(port, host);
  expect(await answer.finally(() => late.close())).toBe('http: ok');
});
