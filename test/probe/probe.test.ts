import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { kubeOver } from '../../src/kube/client.ts';
import { ApiError } from '../../src/kube/objects.ts';
import { Probe, ProbeProblem, probeLabels } from '../../src/probe/probe.ts';

beforeEach(() => vi.stubEnv('FAULTDRILL_TIMEOUT_SCALE', '1'));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const running = { phase: 'Running', podIP: '10.1.0.1' };
const podWith = (status, image = 'sample:1') => ({
  metadata: { labels: probeLabels },
  spec: { containers: [{ image }] },
  status,
});

/** A probe over a fake API, on which a created pod runs at once. `changes` lists what the probe created and deleted. */
function probeWith({ pod, shared, namespace, replies = () => [], afterCreate = () => {} } = {}) {
  const [changes, created, posted] = [[], {}, []];
  async function api(url, { method = 'GET', body } = {}) {
    const path = url.replace(/\?.*/, '');
    if (path.endsWith('/proxy/send')) {
      posted.push({ path, body: JSON.parse(JSON.stringify(body)) });
      return { replies: replies(posted.length) };
    }
    if (method === 'GET') return pod ?? Promise.reject(new ApiError(404, 'not found'));
    changes.push(`${method} ${path.replace('/api/v1/', '')}`);
    if (method === 'DELETE') pod = undefined;
    if (method !== 'POST') return {};
    created[body.kind] = body;
    if (body.kind === 'Pod') pod = { ...body, status: running };
    afterCreate();
    return { ...body, spec: { ...body.spec, clusterIP: '10.96.0.9' } };
  }
  const probe = new Probe(
    api,
    kubeOver(api),
    { images: { app: 'sample:1' }, shared, nodes: shared ? undefined : ['node-1'] },
    namespace,
  );
  return { probe, changes, created, posted };
}

test('send posts the requests through the API server, with patterns as JSON and scaled timeouts', async () => {
  vi.stubEnv('FAULTDRILL_TIMEOUT_SCALE', '2');
  const replies = [{ outcome: 'answered' }, { outcome: 'refused' }];
  const { probe, posted } = probeWith({ namespace: 'team', replies: () => replies });
  const request = { protocol: 'tcp', host: 'db', port: 1, send: '' };
  expect(await probe.send([request, { ...request, until: /^\+ok/i, timeoutMs: 100 }])).toEqual(replies);
  expect(posted).toEqual([
    {
      path: '/api/v1/namespaces/team/pods/probe:8080/proxy/send',
      body: [
        { ...request, timeoutMs: 6000 },
        { ...request, timeoutMs: 200, until: { source: '^\\+ok', flags: 'i' } },
      ],
    },
  ]);
});

describe('ensure', () => {
  const create = ['POST namespaces', 'POST namespaces/faultdrill-probe/pods'];
  const replace = ['DELETE namespaces/faultdrill-probe/pods/probe', ...create];
  const conflict = () => {
    throw new ApiError(409, 'already exists');
  };

  test.each([
    ['keeps a running pod', { pod: podWith(running) }, []],
    ['creates a missing pod', {}, create],
    ['accepts objects that another command has just created', { afterCreate: conflict }, create],
    ['replaces a failed pod', { pod: podWith({ phase: 'Failed' }) }, replace],
    ['replaces a pod that has exited', { pod: podWith({ phase: 'Succeeded' }) }, replace],
    ['replaces a pod with another image', { pod: podWith(running, 'sample:0') }, replace],
  ])('%s, and checks that it answers', async (_what, options, expected) => {
    const { probe, changes, posted } = probeWith(options);
    await probe.ensure();
    expect([changes, posted]).toMatchObject([expected, [{ body: [] }]]);
  });

  test('on its own cluster, the pod needs no scheduler and has no token', async () => {
    const { probe, created } = probeWith();
    await probe.ensure();
    expect(created.Pod.spec).toMatchObject({
      nodeName: 'node-1',
      tolerations: [{ operator: 'Exists' }],
      automountServiceAccountToken: false,
      containers: [{ image: 'sample:1', args: ['probe'] }],
    });
  });

  test('on a shared cluster, it creates only a pod, which is scheduled and mounts the program', async () => {
    const { probe, changes, created } = probeWith({ shared: {}, namespace: 'team' });
    await probe.ensure();
    const { nodeName, tolerations, volumes } = created.Pod.spec;
    expect([changes, nodeName, tolerations]).toEqual([['POST namespaces/team/pods'], undefined, undefined]);
    expect(volumes).toMatchObject([{ configMap: { name: 'app-code' } }]);
  });

  const waiting = (reason) =>
    podWith({ phase: 'Pending', containerStatuses: [{ state: { waiting: { reason, message: 'denied' } } }] });
  test.each([
    ['it has not started', { pod: waiting('ContainerCreating') }],
    ['ImagePullBackOff: denied', { pod: waiting('ImagePullBackOff') }],
    ['already exists', { pod: podWith(running), replies: conflict }],
  ])('gives up with a ProbeProblem that ends in "%s"', async (why, options) => {
    const error = await probeWith(options)
      .probe.ensure(0)
      .catch((error) => error);
    expect(error).toBeInstanceOf(ProbeProblem);
    expect([error.message, error.status]).toEqual([`Gave up after 0 s of waiting for the probe pod: ${why}`, 3]);
  });
});

describe('awaitRouting', () => {
  const services = 'namespaces/faultdrill-probe/services';
  const markerChanges = ({ Service }) => [`POST ${services}`, `DELETE ${services}/${Service.metadata.name}`];

  test.each([
    ['carries traffic', 3, 3],
    ['has carried no traffic for five seconds', Infinity, 6],
  ])('returns when a new Service %s, and deletes it', async (_what, answersAt, requests) => {
    const replies = (count) => [{ outcome: count >= answersAt ? 'answered' : 'timed out' }];
    const { probe, changes, created, posted } = probeWith({ replies });
    // Each request takes one second on a fake clock.
    vi.spyOn(performance, 'now').mockImplementation(() => posted.length * 1000);
    expect(await probe.awaitRouting()).toBe(answersAt !== Infinity);
    expect(posted).toMatchObject(Array(requests).fill({ body: [{ host: '10.96.0.9', port: 8080, path: '/healthz' }] }));
    expect(changes).toEqual(markerChanges(created));
  });

  test('the Service selects the probe pod, and is deleted after an error too', async () => {
    const replies = (count) => {
      if (count > 1) throw new Error('no answer');
    };
    const { probe, changes, created } = probeWith({ replies });
    await probe.ensure();
    await expect(probe.awaitRouting()).rejects.toThrow('no answer');
    expect(created.Service.spec.selector).toEqual(created.Pod.metadata.labels);
    expect(changes.slice(-2)).toEqual(markerChanges(created));
  });
});
