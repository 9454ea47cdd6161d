import { afterEach, describe, expect, test, vi } from 'vitest';
import { clusterIp } from '../../verifiers/cluster-ip.ts';
import { dnsName } from '../../verifiers/dns.ts';
import { endpointSlice } from '../../verifiers/endpoint-slice.ts';
import { readBack } from '../../verifiers/read-back.ts';
import { findRoute } from '../../verifiers/route.ts';
import { steady } from '../../verifiers/steady.ts';
import { answered, appOf, contextOf, object, observe, signedBy } from '../support/context.ts';

const route = { service: 'storefront' };
const signed = { ...route, app: 'shop' };
const refused = { outcome: 'refused' };
const destinations = ({ sent }) => [...new Set(sent.map(({ host, port }) => `${host}:${port}`))];
const withSpec = (fields) => (live) => Object.assign(live.service.spec, fields);
const withoutEndpoints = ({ slice }) => Object.assign(slice, { endpoints: null });

describe('findRoute', () => {
  const udpFirst = [
    { name: 'udp', port: 53, protocol: 'UDP' },
    { name: 'tcp', port: 54, protocol: 'TCP' },
  ];
  const change = ({ objects, service }) =>
    objects.push(
      object('v1', 'Service', 'other', { spec: service.spec }),
      object('v1', 'Service', 'dns', { spec: { ports: udpFirst } }),
    );

  test.each([
    ["the target's port on the target's Service", route, 80],
    ['the port that the route names', { ...route, port: 9100 }, 9100],
    ['the first port of another Service', { service: 'other' }, 9100],
    ['a TCP port for HTTP', { service: 'dns' }, 54],
    ['a UDP port for UDP', { service: 'dns', protocol: 'udp' }, 53],
  ])('chooses %s', async (_what, route, port) => {
    expect((await findRoute(contextOf({ change }), route)).port).toBe(port);
  });

  test.each([
    [{ protocol: 'http' }, undefined],
    [{ protocol: 'tcp' }, ''],
    [{ protocol: 'tcp', body: /PONG/ }, 'PING\r\n'],
    [{ protocol: 'udp' }, 'PING\r\n'],
    [{ protocol: 'tcp', send: 'stats\n' }, 'stats\n'],
    [{ protocol: 'tcp', app: 'shop' }, undefined],
  ])('for %o the text to send is %j', async (fields, send) => {
    expect((await findRoute(contextOf(), { ...route, ...fields })).to('host', 1).send).toBe(send);
  });

  test('the request has the path, the headers and the pattern of the route', async () => {
    const fields = { path: '/cart', headers: { host: 'shop.test' } };
    const { to } = await findRoute(contextOf(), { ...route, ...fields, body: /cart/ });
    expect(to('host', 1)).toEqual({ protocol: 'http', host: 'host', port: 1, until: /cart/, ...fields });
  });
});

describe.each([
  ['clusterIp', clusterIp],
  ['endpointSlice', endpointSlice],
  ['readBack', readBack],
  ['steady', (route) => steady(route, 0)],
])('%s', (_name, verifier) => {
  test.each([
    [{ service: 'absent' }, () => {}, 'There is no Service absent.'],
    [{ ...route, port: 81 }, () => {}, 'Service storefront no longer offers port 81.'],
    [route, withSpec({ ports: undefined }), 'Service storefront no longer offers a port.'],
  ])('fails if a part of %j is missing', async (route, change, evidence) => {
    expect(await observe(verifier(route), contextOf({ change }))).toBe(`fail: ${evidence}`);
  });
});

describe('clusterIp', () => {
  const inTurn = (_request, index) => signedBy(`web-${index % 2}`);
  const secondRefuses = ({ host }) => (host === '10.1.0.2' ? refused : signedBy('web-0'));

  test.each([
    ['both pods answer', signed, { answer: inTurn }, 'pass: 12 requests answered; 2 endpoints heard from.'],
    [
      'one pod answers only in the second batch',
      signed,
      { answer: (_request, index) => signedBy(index === 20 ? 'web-1' : 'web-0') },
      'pass: 24 requests answered; 2 endpoints heard from.',
    ],
    [
      "pods on the host's network sign with the node's name",
      signed,
      {
        answer: (_request, index) =>
          answered({ by: { app: 'shop', pod: 'node', address: `10.1.0.${1 + (index % 2)}` } }),
      },
      'pass: 12 requests answered; 2 endpoints heard from.',
    ],
    [
      'session affinity hides a working pod',
      signed,
      { change: withSpec({ sessionAffinity: 'ClientIP' }), answer: () => signedBy('web-0') },
      'pass: 12 requests answered; 2 endpoints heard from.',
    ],
    [
      'session affinity hides a broken pod',
      signed,
      { change: withSpec({ sessionAffinity: 'ClientIP' }), answer: secondRefuses },
      'fail: 1 of 1 other endpoints failed: refused.',
    ],
    [
      'one pod of another program is broken',
      route,
      { answer: ({ host }) => (host === '10.1.0.2' ? refused : answered()) },
      'fail: 1 of 2 other endpoints failed: refused.',
    ],
    [
      'one pod never answers',
      signed,
      { answer: () => signedBy('web-0') },
      'fail: 1 ready endpoint never answered in 60 requests.',
    ],
    [
      'one request is refused',
      route,
      { answer: (_request, index) => (index === 11 ? refused : answered()) },
      'fail: 1 of 12 requests failed: refused.',
    ],
    ['a stand-in answers', signed, {}, 'fail: 12 of 12 requests failed: answered by something other than shop.'],
    [
      'there is no endpoint',
      route,
      { change: withoutEndpoints },
      'fail: Something answered, but the Service has no ready endpoint.',
    ],
    [
      'the Service is headless',
      route,
      { change: withSpec({ clusterIP: 'None' }) },
      'fail: Service storefront has no ClusterIP.',
    ],
  ])('when %s', async (_what, route, options, expected) => {
    expect(await observe(clusterIp(route), contextOf(options))).toBe(expected);
  });

  test.each(['Deployment', 'StatefulSet'])(
    "asks the Service's port, and then each pod's port of a %s",
    async (kind) => {
      const context = contextOf({ app: appOf(kind) });
      expect(await observe(clusterIp(route), context)).toMatch(/^pass/);
      expect(destinations(context)).toEqual(['10.96.0.5:80', '10.1.0.1:8080', '10.1.0.2:8080']);
    },
  );
});

describe('endpointSlice', () => {
  test("asks only the ready endpoints, at the slice's port", async () => {
    const change = ({ slice }) => slice.endpoints.push({ addresses: ['10.1.0.3'], conditions: { ready: false } });
    const context = contextOf({ change });
    expect(await observe(endpointSlice(route), context)).toBe('pass: 2 ready endpoints answered.');
    expect(destinations(context)).toEqual(['10.1.0.1:8080', '10.1.0.2:8080']);
  });

  test.each([
    ['the slice is empty', { change: withoutEndpoints }, 'There are no ready endpoints.'],
    ['the slice has only another port', { change: ({ slice }) => slice.ports.pop() }, 'There are no ready endpoints.'],
    [
      'one endpoint refuses',
      { answer: ({ host }) => (host === '10.1.0.2' ? refused : answered()) },
      '1 of 2 endpoints failed: refused.',
    ],
  ])('fails when %s', async (_what, options, evidence) => {
    expect(await observe(endpointSlice(route), contextOf(options))).toBe(`fail: ${evidence}`);
  });
});

describe('dnsName', () => {
  const host = 'storefront.shop.svc.cluster.local';
  test.each([
    ['10.96.0.5', answered({ body: '10.96.0.5' }), 'pass: It is 10.96.0.5.'],
    ['None', answered({ body: '10.1.0.1 10.1.0.2' }), 'pass: It is 10.1.0.1 10.1.0.2.'],
    ['10.96.0.5', answered({ body: '10.96.0.50' }), 'fail: It resolves to another address, 10.96.0.50.'],
    ['None', { outcome: 'name not resolved' }, `fail: Looking up ${host} gave no address.`],
  ])('with the ClusterIP %s and the reply %j', async (clusterIP, reply, expected) => {
    const context = contextOf({ change: withSpec({ clusterIP }), answer: () => reply });
    expect(await observe(dnsName('storefront'), context)).toBe(expected);
    expect(context.sent).toMatchObject([{ protocol: 'dns', host }]);
  });
});

describe('readBack', () => {
  const store = { ...signed, protocol: 'tcp' };

  test('passes if the value comes back, and writes a new key and value each time', async () => {
    const values = new Map();
    const answer = ({ line }) => {
      const [command, key, value] = line.split(' ');
      if (command === 'SET') values.set(key, value);
      return signedBy('web-0', { body: command === 'GET' ? values.get(key) : 'OK' });
    };
    const context = contextOf({ answer });
    for (const _run of [1, 2]) expect(await observe(readBack(store), context)).toBe('pass: It came back unchanged.');
    expect([new Set(values.values()).size, destinations(context)]).toEqual([2, ['10.96.0.5:80']]);
  });

  test("uses the sample program's protocol even if the route names no app", async () => {
    const context = contextOf();
    await observe(readBack({ ...route, protocol: 'tcp' }), context);
    expect(context.sent.map(({ send }) => send)).toEqual([undefined, undefined]);
  });

  test.each([
    [refused, '1 of 1 writes failed: refused.'],
    [signedBy('web-0', { body: 'OK' }), 'The write was accepted, but did not read back.'],
  ])('fails if every reply is %j', async (reply, evidence) => {
    expect(await observe(readBack(store), contextOf({ answer: () => reply }))).toBe(`fail: ${evidence}`);
  });
});

describe('steady', () => {
  afterEach(() => vi.restoreAllMocks());

  // Each request takes one second on a fake clock, and a round has three requests.
  test.each([
    ['nothing changes', () => {}, 'pass: No request failed in 3 s.'],
    ['the last request fails', (index) => index === 5 && refused, 'fail: 1 of 3 requests failed: refused.'],
    [
      'an endpoint is removed',
      (index, { slice }) => void (index === 0 && slice.endpoints.pop()),
      'fail: An endpoint dropped out while it was watched.',
    ],
    [
      'an endpoint is added',
      (index, { slice }) => void (index === 0 && slice.endpoints.push({ addresses: ['10.1.0.3'] })),
      'pass: No request failed in 3 s.',
    ],
  ])('when %s', async (_what, onRequest, expected) => {
    const context = contextOf({ answer: (_request, index) => onRequest(index, context.live) || answered() });
    vi.spyOn(performance, 'now').mockImplementation(() => context.sent.length * 1000);
    expect(await observe(steady(route, 3), context)).toBe(expected);
    expect(destinations(context)).toEqual(['10.96.0.5:80']);
  });
});
