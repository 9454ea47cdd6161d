// Drills, `adopt` and `check` share these protocols. The real servers are asked in the long tests.

import { createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../../src/traffic/expected.ts';
import { send } from '../../src/traffic/send.ts';
import { ask, judge } from '../../src/workload/agent/ask.ts';
import { host, listen, tcpServer } from '../support/loopback.ts';
import { keyPair, serversSource } from '../support/servers.ts';

const servers = runInThisContext(serversSource)(createRequire(import.meta.url), await keyPair());
const answering = (text) => tcpServer((socket) => socket.once('data', () => socket.write(text, 'latin1')));
const postgresError = (code) => `E\0\0\0\x14SFATAL\0C${code}\0\0`;

test.concurrent.each([
  ['postgres', 'R\0\0\0\x08\0\0\0\x05', 'answered'],
  ['postgres', postgresError('28000'), 'answered'],
  ['postgres', postgresError('57P03'), 'rejected'],
  ['postgres', postgresError('53300'), 'rejected'],
  ['postgres', 'HTTP/1.1 400 Bad Request\r\n', 'reset'],
  ['redis', '+PONG\r\n', 'answered'],
  ['redis', '-NOAUTH Authentication required.\r\n', 'answered'],
  ['redis', '-LOADING Redis is loading\r\n', 'rejected'],
  ['redis', '220 ready\r\n', 'reset'],
  ['memcached', 'VERSION 1.6.18\r\n', 'answered'],
  ['memcached', '+PONG\r\n', 'reset'],
])('for %s, the answer %j counts as %s', async (protocol, answer, outcome) => {
  expect((await send({ protocol, host, port: await answering(answer) })).outcome).toBe(outcome);
});

test.concurrent.each(['postgres', 'redis', 'memcached', 'grpc'])('a server that hangs fails %s', async (protocol) => {
  const port = await listen(servers.silent());
  expect(await send({ protocol, host, port, timeoutMs: 1000 })).toMatchObject({ outcome: 'timed out' });
});

describe.concurrent("a drill's check speaks gRPC", () => {
  test.each([
    ['grpc', undefined],
    ['grpc-sick', 'rejected'],
    ['h2c', 'reset'],
  ])('to a server of the kind %s', async (kind, failure) => {
    expect(failureOf(await send({ protocol: 'grpc', host, port: await listen(servers[kind]()) }), {})).toBe(failure);
  });
});

test("`check` matches a TCP answer's body over all its pieces", async () => {
  const port = await tcpServer((socket) => socket.write('220 wait', () => setTimeout(() => socket.write('\nok'), 600)));
  const question = { protocol: 'tcp', body: 'wait\\nok$' };
  expect(judge(await ask({ ...question, host, port }), question).ok).toBe(true);
});
