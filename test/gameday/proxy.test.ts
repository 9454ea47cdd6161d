import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { kubeconfigText } from '../../src/cluster/kubeconfig.ts';
import { playerKubeconfig } from '../../src/cluster/record.ts';
import { scratch } from '../support/cli.ts';
import { post } from '../support/gameday.ts';
import { closeAfterTest, open, responseTo, serveEvent, statusOf } from './support.ts';

/** Answers with a description of the request. */
async function echo(request, response) {
  const { method, url, headers, socket } = request;
  const commonName = socket.getPeerCertificate?.().subject?.CN;
  response.end(JSON.stringify({ method, url, headers, commonName, body: await text(request) }));
}

async function listen(server, host = '127.0.0.1') {
  closeAfterTest(server);
  await once(server.listen(0, host), 'listening');
  return `${host === '::1' ? '[::1]' : host}:${server.address().port}`;
}

/** Serves an event in which `api` is the first team's API server. `kube` is the URL that the team's kubectl uses. */
async function proxyTo(api, { host, scheme = 'http', prefix = '', cluster = {}, user = { token: 'team-token' } } = {}) {
  const apiHost = await listen(api, host);
  const { event, links } = await serveEvent();
  const { directory } = event.teams[0].drillOptions;
  const clusters = [{ cluster: { server: `${scheme}://${apiHost}${prefix}`, ...cluster } }];
  mkdirSync(directory.path, { recursive: true });
  writeFileSync(playerKubeconfig(directory), kubeconfigText({ clusters, users: [{ user }] }, 'shop'));
  onTestFinished(() => rmSync(directory.path, { recursive: true }));
  return { event, links, apiHost, kube: `${links.teams[0].url}kube` };
}

const received = async (url, options) => JSON.parse(await text(await responseTo(url, options)));
const reissue = (links) => post(`${links.facilitator}control`, { action: 'reissue', link: 0 });
const closeOf = (stream) => new Promise((resolve) => stream.on('error', () => {}).once('close', resolve));

const spdy = { method: 'POST', headers: { connection: 'Upgrade', upgrade: 'SPDY/3.1' } };
const webSocket = { method: 'GET', headers: { connection: 'Upgrade', upgrade: 'websocket' } };
const accept = ({ headers }, socket, firstBytes = '') =>
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: ${headers.upgrade}\r\nx-stream-protocol-version: v4.channel.k8s.io\r\n\r\n${firstBytes}`,
  );

/** Sends an upgrade through the proxy, and returns both ends of it once the API server has accepted it. */
async function upgrade(api, url, options, firstBytes) {
  const client = open(url, options).end();
  const [request, apiSocket] = await once(api, 'upgrade');
  accept(request, apiSocket, firstBytes);
  const [response, socket, head] = await once(client, 'upgrade');
  socket.unshift(head);
  return { request, apiSocket, response, socket };
}

describe('requests', () => {
  test.each([{}, { expect: '100-continue' }])("get the team's token in place of the client's (%j)", async (extra) => {
    const { kube, apiHost } = await proxyTo(createServer(echo));
    const headers = { authorization: 'Bearer mine', accept: 'application/json', ...extra };
    expect(await received(`${kube}/api/v1/pods?limit=5`, { method: 'PATCH', headers, body: '{"a":1}' })).toMatchObject({
      method: 'PATCH',
      url: '/api/v1/pods?limit=5',
      body: '{"a":1}',
      headers: { authorization: 'Bearer team-token', accept: 'application/json', host: apiHost },
    });
  });

  test("lose the client's authorization even if the team has no token", async () => {
    const { kube } = await proxyTo(createServer(echo), { user: {} });
    const { headers } = await received(`${kube}/version`, { headers: { authorization: 'Bearer mine' } });
    expect(headers).not.toHaveProperty('authorization');
  });

  test.each(['/k8s/c-1', '/k8s/c-1/'])('go below the path prefix %s of the server URL', async (prefix) => {
    const { kube } = await proxyTo(createServer(echo), { prefix });
    expect((await received(`${kube}/api/v1?a=b%2Fc`)).url).toBe('/k8s/c-1/api/v1?a=b%2Fc');
  });

  const hasIPv6 = Object.values(networkInterfaces()).some((each) => each.some(({ address }) => address === '::1'));
  test.skipIf(!hasIPv6)('reach a server that has an IPv6 address', async () => {
    const { kube, apiHost } = await proxyTo(createServer(echo), { host: '::1' });
    expect((await received(`${kube}/version`)).headers.host).toBe(apiHost);
  });

  test('never reach another host, whatever the path, the Host header or a redirect says', async () => {
    const other = vi.fn((_request, response) => response.end());
    const otherHost = await listen(createServer(other));
    const location = `http://${otherHost}/`;
    const { kube } = await proxyTo(createServer(({ url }, response) => response.writeHead(302, { location }).end(url)));
    for (const path of [`//${otherHost}/a`, `/\\${otherHost}/a`, `/http://${otherHost}/a`, `/@${otherHost}`, '/../a']) {
      const response = await responseTo(kube + path, { headers: { host: otherHost } });
      expect([response.statusCode, await text(response)]).toEqual([302, path]);
    }
    expect(other).not.toHaveBeenCalled();
  });
});

describe('responses', () => {
  test("keep their status, headers and body, but a pod's page is sandboxed", async () => {
    const headers = { 'content-security-policy': 'default-src *', warning: '299 - "old"' };
    const { kube } = await proxyTo(createServer((_request, response) => response.writeHead(404, headers).end('<p>')));
    const response = await responseTo(`${kube}/api/v1/namespaces/shop/pods/a/proxy/`);
    expect([response.statusCode, await text(response)]).toEqual([404, '<p>']);
    expect(response.headers).toMatchObject({ 'content-security-policy': 'sandbox', warning: '299 - "old"' });
  });

  test('of a watch send their headers and each event at once', async () => {
    const api = createServer();
    const { kube } = await proxyTo(api);
    const client = open(`${kube}/api/v1/pods?watch=1`).end();
    const [, apiResponse] = await once(api, 'request');
    apiResponse.flushHeaders();
    const [response] = await once(client, 'response');
    for (const event of ['ADDED\n', 'DELETED\n']) {
      apiResponse.write(event);
      expect(String((await once(response, 'data'))[0])).toBe(event);
    }
  });

  test('are cut off if the API server fails in the middle', async () => {
    const api = createServer();
    const { kube } = await proxyTo(api);
    const client = open(`${kube}/api/v1/pods?watch=1`).end();
    const [, apiResponse] = await once(api, 'request');
    apiResponse.write('ADDED\n');
    const [response] = await once(client, 'response');
    apiResponse.destroy();
    await expect(text(response)).rejects.toThrow('aborted');
  });

  test('are a plain 502 if the API server does not answer', async () => {
    const { kube } = await proxyTo(createServer(({ socket }) => socket.destroy()));
    const response = await responseTo(`${kube}/version`);
    expect([response.statusCode, await text(response)]).toEqual([502, "Your cluster's API server does not answer."]);
  });

  test('are 503 while the team has no kubeconfig, and 403 while the round is paused', async () => {
    const { event, links, kube } = await proxyTo(createServer(echo));
    expect(await statusOf(`${links.teams[1].url}kube/version`)).toBe(503);
    expect(await statusOf(`${links.teams[1].url}kube/exec`, spdy)).toBe(503);
    event.pause();
    expect([await statusOf(`${kube}/version`), await statusOf(`${kube}/exec`, spdy)]).toEqual([403, 403]);
  });
});

describe('the connection to the API server', () => {
  test.each([false, true])('closes when the client closes (response has begun: %s)', async (hasBegun) => {
    const api = createServer();
    const { kube } = await proxyTo(api);
    const client = open(`${kube}/api/v1/pods?watch=1`).end();
    const [, apiResponse] = await once(api, 'request');
    if (hasBegun) {
      apiResponse.flushHeaders();
      await once(client, 'response');
    }
    client.destroy();
    await closeOf(apiResponse);
    expect(apiResponse.writableEnded).toBe(false);
  });

  test("is not queued behind other teams' watches on a shared cluster", async () => {
    const held = [];
    const api = createServer((_request, response) => held.push(response.flushHeaders()));
    const { event, links } = await proxyTo(api);
    const [red, blue] = event.teams;
    blue.drillOptions.directory = red.drillOptions.directory;
    for (const { url } of links.teams)
      await Promise.all(Array.from({ length: 200 }, () => responseTo(`${url}kube/api/v1/pods?watch=1`)));
    expect(held).toHaveLength(400);
    expect(await statusOf(`${links.teams[0].url}kube/version`)).toBe(403);
  });
});

describe.each([
  ['SPDY', spdy],
  ['WebSocket', webSocket],
])('an upgrade to %s', (_protocol, options) => {
  test("has the team's token and the path prefix, and carries bytes both ways", async () => {
    const api = createServer();
    const { kube } = await proxyTo(api, { prefix: '/c-1' });
    const withToken = { ...options, headers: { ...options.headers, authorization: 'Bearer mine' } };
    const { request, apiSocket, response, socket } = await upgrade(api, `${kube}/exec?command=ls`, withToken, 'hello');
    expect(request).toMatchObject({
      method: options.method,
      url: '/c-1/exec?command=ls',
      headers: { authorization: 'Bearer team-token', upgrade: options.headers.upgrade },
    });
    expect(response.headers['x-stream-protocol-version']).toBe('v4.channel.k8s.io');
    socket.write('input');
    expect(String((await once(apiSocket, 'data'))[0])).toBe('input');
    apiSocket.end(' and goodbye');
    expect(await text(socket)).toBe('hello and goodbye');
  });

  test.each([{}, { 'content-length': 14 }])('that the API server refuses reaches kubectl (%j)', async (headers) => {
    const { kube } = await proxyTo(
      createServer((_request, response) => response.writeHead(403, headers).end('exec is denied')),
    );
    const response = await responseTo(`${kube}/exec`, options);
    expect([response.statusCode, await text(response)]).toEqual([403, 'exec is denied']);
  });

  test('is closed if the API server does not answer', async () => {
    const { kube } = await proxyTo(createServer(({ socket }) => socket.destroy()));
    await expect(responseTo(`${kube}/exec`, options)).rejects.toThrow('socket hang up');
  });

  test.each(['destroy', 'resetAndDestroy'])('closes upstream after the client calls %s', async (close) => {
    const api = createServer();
    const { kube } = await proxyTo(api);
    const { apiSocket, socket } = await upgrade(api, `${kube}/exec`, options);
    socket[close]();
    expect(await text(apiSocket)).toBe('');
  });

  test('closes at both ends when the link is reissued', async () => {
    const api = createServer();
    const { kube, links } = await proxyTo(api);
    const { apiSocket, socket } = await upgrade(api, `${kube}/exec`, options);
    expect(await Promise.all([text(apiSocket), text(socket), reissue(links)])).toMatchObject(['', '', { ok: true }]);
  });

  test('that is still waiting for its answer closes upstream when the link is reissued', async () => {
    const api = createServer();
    const { kube, links } = await proxyTo(api);
    open(`${kube}/exec`, options).end();
    const [, apiSocket] = await once(api, 'upgrade');
    expect(await Promise.all([text(apiSocket), reissue(links)])).toMatchObject(['', { ok: true }]);
  });

  test("no longer counts as one of the team's 200 connections after the API server has closed it", async () => {
    const api = createServer(echo);
    const { kube } = await proxyTo(api);
    for (let count = 0; count < 200; count += 1) {
      const { apiSocket, socket } = await upgrade(api, `${kube}/exec`, options);
      // This client never closes its side.
      socket.allowHalfOpen = true;
      apiSocket.end();
      await once(socket.resume(), 'end');
    }
    expect(await statusOf(`${kube}/version`)).toBe(200);
  });
});

test('a real WebSocket client agrees on a subprotocol and exchanges messages', async () => {
  const api = createServer();
  new WebSocketServer({ server: api }).on('connection', (peer) => peer.on('message', (data) => peer.send(`${data}!`)));
  const { kube } = await proxyTo(api);
  const socket = new WebSocket(`${kube.replace('http', 'ws')}/exec`, 'v5.channel.k8s.io');
  await once(socket, 'open');
  socket.send('ls');
  expect([String((await once(socket, 'message'))[0]), socket.protocol]).toEqual(['ls!', 'v5.channel.k8s.io']);
});

describe('over TLS', () => {
  const pairs = {};
  beforeAll(async () => {
    const cwd = scratch();
    for (const name of ['api.test', 'player']) {
      await execa({
        cwd,
      })`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=${name} -addext subjectAltName=DNS:${name}`;
      pairs[name] = { cert: readFileSync(join(cwd, 'cert'), 'utf8'), key: readFileSync(join(cwd, 'key'), 'utf8') };
    }
  });
  async function secureProxy(cluster) {
    const api = createSecureServer({ ...pairs['api.test'], ca: pairs.player.cert, requestCert: true }, echo);
    const user = { 'client-certificate-data': btoa(pairs.player.cert), 'client-key-data': btoa(pairs.player.key) };
    return { api, ...(await proxyTo(api, { scheme: 'https', cluster, user })) };
  }
  const trusting = (name) => ({ 'certificate-authority-data': btoa(pairs[name].cert), 'tls-server-name': 'api.test' });

  test("requests and upgrades present the team's client certificate", async () => {
    const { api, kube } = await secureProxy(trusting('api.test'));
    expect((await received(`${kube}/version`)).commonName).toBe('player');
    const { apiSocket } = await upgrade(api, `${kube}/exec`, spdy);
    expect(apiSocket.getPeerCertificate().subject.CN).toBe('player');
  });

  test.each([
    ['has another issuer', () => trusting('player'), 502],
    ['has another name', () => ({ ...trusting('api.test'), 'tls-server-name': 'other.test' }), 502],
    ['is not checked', () => ({ 'insecure-skip-tls-verify': true }), 200],
  ])("the server's certificate %s", async (_case, cluster, status) => {
    const { kube } = await secureProxy(cluster());
    expect(await statusOf(`${kube}/version`)).toBe(status);
  });
});
