// The diagnosis of a port, from its objects and the replies to the requests that `check` plans for it.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NotRun } from '../../src/probe/job.ts';
import { diagnose } from '../../src/staging/check/diagnose.ts';
import { planPort, probePlanOf, withResults } from '../../src/staging/check/plan.ts';
import { howToAsk } from '../../src/staging/check/question.ts';
import { portStateOf } from '../../src/staging/check/snapshot.ts';
import { judge } from '../../src/workload/agent/ask.ts';

const ready = { conditions: [{ type: 'Ready', status: 'True' }] };

/** A Service on port 80, with pods that declare `http` on 8080 and `admin` on 9000. */
function namespaceWith({
  pods: count = 2,
  targetPort = 8080,
  selector = { app: 'web' },
  status = ready,
  ...more
} = {}) {
  const ports = [
    { name: 'http', containerPort: 8080, protocol: 'TCP' },
    { name: 'admin', containerPort: 9000, protocol: 'TCP' },
  ];
  const pods = Array.from({ length: count }, (_pod, index) => ({
    ...{ apiVersion: 'v1', kind: 'Pod', status },
    metadata: { name: `web-${index}`, namespace: 'shop', uid: `${index}`, labels: { app: 'web' } },
    spec: { nodeName: 'node', containers: [{ name: 'web', ports, readinessProbe: more.readinessProbe }] },
  }));
  const port = { name: 'http', port: 80, protocol: 'TCP', targetPort, ...more.port };
  const service = {
    ...{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web', namespace: 'shop' } },
    spec: { selector, clusterIP: '10.96.0.1', ports: [port] },
  };
  const number = ports.find(({ name }) => name === targetPort)?.containerPort ?? targetPort;
  const slice = {
    metadata: { labels: { 'kubernetes.io/service-name': 'web' } },
    ports: typeof number === 'number' ? [{ name: port.name, port: number }] : [],
    endpoints: (selector.app === 'web' ? pods : []).map(({ metadata: { name } }, index) => ({
      addresses: [`10.1.0.${index}`],
      conditions: { ready: status === ready },
      targetRef: { kind: 'Pod', name },
    })),
  };
  const empty = { routes: more.routes ?? [], policies: [], workloads: [], failedCreates: [], gateways: new Map() };
  return portStateOf({ namespace: 'shop', services: [service], slices: [slice], pods, ...empty }, service, port);
}

const [ok, refused, dropped] = [{ outcome: 'answered', status: 200 }, { outcome: 'refused' }, { outcome: 'timed out' }];
const http = (status) => ({ outcome: 'answered', status });

/** `answer` gives the reply to a planned request, or nothing for a success. */
function diagnosisOf(
  before,
  answer = () => undefined,
  { protocol = 'http', after = before, results, settings = {} } = {},
) {
  const plan = planPort(before, howToAsk(before, settings));
  const { question, always, onFailure } = probePlanOf(plan);
  const resultOf = (request) => {
    const planned = plan.requests.find((each) => each.request === request);
    return judge(answer({ ...planned, ...request }) ?? ok, { ...question, ...JSON.parse(JSON.stringify(request)) });
  };
  const sent = withResults(plan, { protocol, always: always.map(resultOf), onFailure: onFailure.map(resultOf) });
  return diagnose({ before, after, how: plan.how, routes: plan.routes, results: results ?? sent, isSwept: false });
}

const to = (purposes, reply) => (request) => (purposes.includes(request.purpose) ? reply : undefined);
const atPods = (reply) => to(['service', 'pod'], reply);
const crashing = {
  containerStatuses: [
    { name: 'web', ready: false, restartCount: 3, lastState: { terminated: { reason: 'OOMKilled' } } },
  ],
};
const ingressTo = (number) => ({
  ...{ apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'edge', namespace: 'shop' } },
  spec: { defaultBackend: { service: { name: 'web', port: { number } } } },
});

test.each([
  [
    'the selector has a typo',
    { selector: { app: 'wbe' } },
    undefined,
    'no-endpoints',
    'endpoints',
    /web-0 has app=web/,
  ],
  ['the pods crash', { status: crashing }, undefined, 'not-ready', 'endpoints', /keeps ending \(OOMKilled\)/],
  ['no pod has the named port', { targetPort: 'web' }, undefined, 'port-mismatch', 'service', /targetPort is "web"/],
  [
    'the targetPort is stale',
    { targetPort: 3000 },
    atPods(refused),
    'port-mismatch',
    'service',
    /answer on 8080, 9000/,
  ],
  ['a policy hides a stale port', { targetPort: 3000 }, atPods(dropped), 'port-mismatch', 'service', /port 3000/],
  ['nothing listens on a declared port', {}, atPods(refused), 'not-listening', 'pods', /although they declare it/],
  ['packets to the pods are dropped', {}, atPods(dropped), 'network-path', 'pods', /dropping packets/],
  ['only the ClusterIP fails', {}, to(['service'], dropped), 'network-path', 'service', /through the ClusterIP/],
  ['the app gives errors', {}, atPods(http(503)), 'bad-response', 'pods', /request for \/ fails \(HTTP 503\)/],
  ['the app hangs', {}, atPods({ ...dropped, reason: 'no answer' }), 'bad-response', 'pods', /no answer in 10 s/],
  ['the name does not resolve', {}, to(['dns'], { outcome: 'name not resolved' }), 'dns', 'dns', /does not resolve/],
  [
    "an Ingress has the pods' port",
    { routes: [ingressTo(8080)] },
    undefined,
    'ingress-backend',
    'ingress',
    /port 8080/,
  ],
  ['the name promises TLS', { port: { name: 'https' } }, undefined, 'protocol-mismatch', 'service', /plain HTTP/],
])('when %s', (_what, objects, answer, cause, at, message) => {
  expect(diagnosisOf(namespaceWith(objects), answer)).toMatchObject({
    ...{ status: 'fail', cause, at },
    message: expect.stringMatching(message),
  });
});

test.each([200, 302, 401, 404])('an app that always gives HTTP %i is there', (status) => {
  expect(diagnosisOf(namespaceWith(), atPods(http(status)))).toMatchObject({ status: 'pass', cause: null });
});

test.each([refused, dropped, http(500), http(404)])('any pod that gives %j beside a healthy one is named', (reply) => {
  fc.assert(
    fc.property(fc.subarray([1, 2, 3], { minLength: 1 }), (bad) => {
      const answer = ({ endpoint }) => (bad.includes(Number(endpoint?.pod.metadata.uid)) ? reply : undefined);
      const { cause, message } = diagnosisOf(namespaceWith({ pods: 4 }), answer);
      expect([cause, message.match(/web-\d/g)]).toEqual(['partial', bad.map((index) => `web-${index}`)]);
    }),
    { numRuns: 20 },
  );
});

describe('what is no outage', () => {
  test("an answer that the port's settings do not speak of: a name's address, or another path's status", () => {
    const objects = namespaceWith({ readinessProbe: { httpGet: { path: '/healthz', port: 'http' } } });
    const answer = atPods({ ...http(204), body: 'fine' });
    const { question, always } = probePlanOf(planPort(objects, howToAsk(objects, { status: [204] })));
    const root = JSON.parse(JSON.stringify(always.find(({ path }) => path === '/')));
    expect(judge(ok, { ...question, ...root }).ok).toBe(true);
    expect(diagnosisOf(objects, answer, { settings: { status: [204], body: '^fine' } }).status).toBe('pass');
  });

  test('a pod that failed and has left since', () => {
    const answer = ({ host }) => (host === '10.1.0.1' ? refused : undefined);
    expect(diagnosisOf(namespaceWith(), answer, { after: namespaceWith({ pods: 1 }) }).status).toBe('pass');
  });

  test("an error at / is a warning, if the path of the pods' probe answers", () => {
    const objects = namespaceWith({ readinessProbe: { httpGet: { path: '/healthz', port: 'http' } } });
    expect(diagnosisOf(objects, to(['root'], http(500)))).toMatchObject({
      status: 'pass',
      warnings: [expect.stringContaining('--path /')],
    });
  });

  test('a probe pod that did not run leaves the result unknown', () => {
    const results = new NotRun('it was refused', 'exceeded quota');
    expect(diagnosisOf(namespaceWith(), undefined, { results })).toMatchObject({
      status: 'unknown',
      fix: expect.stringContaining('Make room'),
    });
  });
});

test.each([
  ['/a%2Fb', '/a%2Fb'],
  ['a b/é', '/a%20b/%C3%A9'],
])("the probe's path %s is asked as %s", (path, asked) => {
  const objects = namespaceWith({ readinessProbe: { httpGet: { path, port: 8080 } } });
  expect(howToAsk(objects, {}).question.path).toBe(asked);
});
