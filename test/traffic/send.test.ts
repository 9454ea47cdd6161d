import { once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { send } from '../../src/traffic/send.ts';
import { storeLines } from '../../src/workload/sample-program.ts';
import { closedPort, host, httpServer, sampleProgram, tcpServer, udpServer } from '../support/loopback.ts';

/** The default timeout is longer than the test's, so an exchange that waits for its deadline by mistake fails the test. */
const ask = (protocol, port, fields) => send({ protocol, host, port, timeoutMs: 600_000, ...fields });
const untilDeadline = { timeoutMs: 1500 };
const answered = (body, status) => ({ outcome: 'answered', body, status });
const failed = (outcome) => expect.objectContaining({ outcome, body: expect.any(String) });

const onRequest = (act) => (socket) => socket.once('data', (data) => act(socket, String(data)));
const silent = () => {};
const padding = 'x'.repeat(10_000);

async function inPieces(stream, pieces, ms) {
  for (const piece of pieces) {
    stream.write(piece);
    await pause(ms);
  }
}

test.each(['http', 'tcp', 'udp'])(
  '%s to a closed port is refused, and to an invalid port is not sent',
  async (protocol) => {
    expect(await ask(protocol, await closedPort(protocol))).toEqual(failed('refused'));
    expect(await ask(protocol, 70_000)).toEqual(failed('not sent'));
  },
);

describe.concurrent('tcp', () => {
  const ping = { send: 'PING\r\n' };
  const connectOnly = { send: '' };
  test.each([
    ['resets the connection', onRequest((socket) => socket.resetAndDestroy()), ping, failed('reset')],
    ['closes after the request', onRequest((socket) => socket.end()), ping, failed('reset')],
    ['closes at once', (socket) => socket.end(), { ...connectOnly, until: /./ }, failed('reset')],
    ['is silent, and an answer is needed', silent, { ...ping, ...untilDeadline }, failed('timed out')],
    [
      'is silent, and a greeting is needed',
      silent,
      { ...connectOnly, until: /220/, ...untilDeadline },
      failed('timed out'),
    ],
    ['is silent, and a connection is enough', silent, connectOnly, answered('')],
    [
      'speaks first',
      (socket) => socket.write('220 ready\r\n'),
      { ...connectOnly, until: /220/ },
      answered('220 ready\r\n'),
    ],
    ['answers and closes', onRequest((socket, text) => socket.end(`got ${text}`)), ping, answered('got PING\r\n')],
    ['answers and stays connected', onRequest((socket) => socket.write('+PONG\r\n')), ping, answered('+PONG\r\n')],
    [
      'answers and then resets',
      onRequest((socket) => inPieces(socket, ['-ERR'], 50).then(() => socket.resetAndDestroy())),
      { ...ping, until: /PONG/ },
      answered('-ERR'),
    ],
    [
      'answers in slow pieces',
      onRequest((socket) => inPieces(socket, ['+PO', 'NG'], 400)),
      { ...ping, until: /PONG/ },
      answered('+PONG'),
    ],
    [
      'splits a character between pieces',
      onRequest((socket) => inPieces(socket, [Buffer.of(0xc3), Buffer.of(0xa9)], 20)),
      ping,
      answered('é'),
    ],
    [
      'never sends the pattern',
      onRequest((socket) => socket.write('-ERR')),
      { ...ping, until: /PONG/, ...untilDeadline },
      answered('-ERR'),
    ],
    [
      'sends the pattern after 4 KiB',
      onRequest((socket) => inPieces(socket, [padding, 'END'], 20)),
      { ...ping, until: /END/ },
      answered(`${padding}END`),
    ],
    [
      'sends more than 64 KiB',
      onRequest((socket) => socket.write(padding.repeat(20))),
      { ...ping, until: /END/ },
      answered('x'.repeat(65_536)),
    ],
  ])('a server that %s', async (_what, server, fields, expected) => {
    expect(await ask('tcp', await tcpServer(server), fields)).toEqual(expected);
  });

  test('the connection is closed afterwards', async () => {
    let closed;
    const port = await tcpServer((socket) => {
      closed = once(socket.resume(), 'end');
      socket.write('hello');
    });
    await ask('tcp', port, { ...ping, until: /hello/ });
    await expect(closed).resolves.toEqual([]);
  });
});

describe.concurrent('http', () => {
  const sending = (act) => (_request, response) => act(response);
  const withLength = (response, length) => response.writeHead(200, { 'content-length': length });
  test.each([
    ['answers with an error', sending((response) => response.writeHead(503).end('busy')), {}, answered('busy', 503)],
    ['answers with no body', sending((response) => response.writeHead(204).end()), {}, answered('', 204)],
    ['redirects', sending((response) => response.writeHead(302, { location: '/' }).end()), {}, answered('', 302)],
    ['closes the connection', ({ socket }) => socket.end(), {}, failed('reset')],
    ['resets the connection', ({ socket }) => socket.resetAndDestroy(), {}, failed('reset')],
    ['answers in another protocol', ({ socket }) => socket.end('-ERR unknown command\r\n'), {}, failed('reset')],
    ['is silent', silent, untilDeadline, failed('timed out')],
    ['sends only headers', sending((response) => response.flushHeaders()), untilDeadline, failed('timed out')],
    [
      'streams the pattern',
      sending((response) => inPieces(response, ['a', 'b'], 20)),
      { until: /ab/ },
      answered('ab', 200),
    ],
    ['streams past the deadline', sending((response) => response.write('tick')), untilDeadline, answered('tick', 200)],
    [
      'sends the pattern after 4 KiB',
      sending((response) => inPieces(response, [padding, 'END'], 20)),
      { until: /END/ },
      answered(`${padding}END`, 200),
    ],
    [
      'stalls before its content-length',
      sending((response) => withLength(response, 100).write('Welcome')),
      { until: /Welcome/, ...untilDeadline },
      failed('timed out'),
    ],
    [
      'closes before its content-length',
      sending((response) => withLength(response, 100).write('Welcome', () => response.socket.end())),
      {},
      failed('reset'),
    ],
  ])('a server that %s', async (_what, server, fields, expected) => {
    expect(await ask('http', await httpServer(server), fields)).toEqual(expected);
  });

  test('a server that closes before the last chunk of its answer', async () => {
    const port = await httpServer(sending((response) => response.write('Welc', () => response.socket.end())));
    expect(await ask('http', port)).toEqual(failed('reset'));
  });

  test('each request has its path and headers, a new id and a new connection', async () => {
    const seen = [];
    const port = await httpServer(({ url, headers, socket }, response) => {
      seen.push({ url, host: headers.host, id: headers['x-request-id'], socket });
      response.end();
    });
    await ask('http', port, { path: '/cart?a=1', headers: { host: 'shop.test' } });
    await ask('http', port);
    expect(seen).toMatchObject([{ url: '/cart?a=1', host: 'shop.test' }, { url: '/' }]);
    for (const field of ['id', 'socket']) expect(seen[0][field]).not.toBe(seen[1][field]);
  });
});

test.concurrent('udp returns the first datagram, and times out without one', async () => {
  const echo = await udpServer((text) => `got ${text}`);
  expect(await ask('udp', echo, { send: 'a\nb\n' })).toEqual(answered('got a\nb\n'));
  expect(await ask('udp', await udpServer(), untilDeadline)).toEqual(failed('timed out'));
});

describe.concurrent('signatures', () => {
  const by = { app: 'shop', pod: hostname(), address: host };

  test('the sample program signs its HTTP answers', async () => {
    expect(await ask('http', await sampleProgram('service'))).toMatchObject({ outcome: 'answered', status: 200, by });
  });

  test.each([
    ['tcp', 'store', by],
    ['udp', 'collector', { app: 'shop', pod: hostname() }],
  ])('over %s, the %s signs its answers and keeps a value', async (protocol, role, by) => {
    const [port, { write, read }] = [await sampleProgram(role), storeLines('colour', 'blue')];
    for (const [line, body] of [
      [undefined, 'OK'],
      [write, 'OK'],
      [read, 'blue'],
    ])
      expect(await ask(protocol, port, { line })).toEqual({ outcome: 'answered', body, by });
  });

  const copied = JSON.stringify({ id: 'an earlier id', ...by });
  test.each([
    ['has no signature', 'http', () => httpServer((_request, response) => response.end())],
    [
      'copies a signature',
      'http',
      () => httpServer((_request, response) => response.setHeader('x-served-by', copied).end()),
    ],
    ['copies a signature', 'tcp', () => tcpServer(onRequest((socket) => socket.end(`${copied}\nOK\n`)))],
    ['echoes the request', 'tcp', () => tcpServer((socket) => socket.pipe(socket))],
    ['answers "null"', 'udp', () => udpServer(() => 'null\n')],
  ])('a stand-in that %s over %s is answered, but not signed', async (_what, protocol, start) => {
    expect(await ask(protocol, await start())).toMatchObject({ outcome: 'answered', by: undefined });
  });
});
