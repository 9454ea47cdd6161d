import {
  commandsFor,
  type FaultMaker,
  fail,
  type Labels,
  labelSelector,
  lines,
  liveService,
  liveTemplate,
  pass,
  requires,
  selects,
  type Verifier,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const [standby, writes] = ['redis-standby', 30];

/** With two servers that each count, no answer would reach the number of writes. */
const oneCounter: Verifier = {
  id: 'counter',
  title: 'Every write to redis is counted',
  kind: 'traffic',
  async observe(context) {
    const host = (await liveService(context))?.spec.clusterIP;
    if (!host) return fail('There is no Service redis.', 'not found');
    const request = {
      protocol: 'tcp',
      host,
      port: 6379,
      send: `INCR heartbeat:${crypto.randomUUID()}\r\n`,
      until: /\r\n/,
    } as const;
    const counts = (await context.send(Array.from({ length: writes }, () => request))).map(({ body = '' }) =>
      Number(/^:(\d+)/.exec(body)?.[1] ?? 0),
    );
    const failed = counts.filter((count) => count === 0).length;
    if (failed > 0) return fail(`${failed} of ${writes} writes failed.`, 'rejected');
    return new Set(counts).size === writes && Math.max(...counts) === writes
      ? pass(`All ${writes} were counted.`)
      : fail('All the writes were accepted, but some were lost.', 'lost data');
  },
};

export const fault: FaultMaker = (app, params) => {
  requires(app.target.name === 'redis', "the bookshop's Redis as the target");
  const { kubectl, patch, select } = commandsFor(params, app);
  const shared = params.draw.pick<Labels>('label', [
    { component: 'cache' },
    { 'app.kubernetes.io/name': 'redis' },
    { tier: 'cache' },
  ]);
  const args = ['/etc/redis/redis.conf', '--replicaof', 'redis-source', '6379', '--dir', '/tmp'];

  return {
    id: 'writes-to-replica',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: 'redis' }],
    repairs: [{ kind: 'Deployment', name: standby }],
    spoilers: /selector|read.?only/i,

    prepareManifests(manifests) {
      Object.assign(manifests.template().metadata?.labels ?? {}, shared);
      const [copy, source] = structuredClone([manifests.get('Deployment'), manifests.get('Service')] as const);
      const labels = { app: standby, team: app.team };
      copy.metadata = { name: standby, labels };
      copy.spec.selector = { matchLabels: { app: standby } };
      const { spec } = copy.spec.template;
      copy.spec.template.metadata = { labels: { ...labels, ...shared } };
      spec.volumes?.push({ name: 'tmp', emptyDir: {} });
      for (const container of spec.containers) {
        container.args = args;
        container.volumeMounts?.push({ name: 'tmp', mountPath: '/tmp' });
      }
      source.metadata.name = 'redis-source';
      manifests.add(copy, source);
    },
    breakManifests: (manifests) => void Object.assign(manifests.get('Service').spec, { selector: shared }),
    async present(context) {
      const [service, template] = await Promise.all([liveService(context), liveTemplate(context, standby)]);
      return selects(service?.spec.selector, template?.metadata?.labels);
    },
    checks: [oneCounter],
    symptom: 'some writes to Redis failed',
    symptoms: { counter: ['rejected'], endpoints: 'passes', row: 'passes' },

    hints: [
      {
        text: 'When about half of the requests fail, there are often two servers, and one differs. The API logs what Redis answered.',
        run: `${kubectl} logs -l app=api --tail 50 | grep redis | tail -n 3`,
        shows: /READONLY/,
      },
      {
        text: 'Some writes reach the standby, which refuses them as it should. See which pods are behind the Service that the API uses.',
        run: lines(
          `${kubectl} describe service redis | grep -E 'Selector|Endpoints'`,
          `${kubectl} get pods -l ${labelSelector(shared)} -o wide --show-labels`,
        ),
        shows: new RegExp(standby),
      },
      {
        text: `The Service's selector is ${labelSelector(shared)}, which both servers have. A Service knows nothing about reads and writes, so the one for writes must select only the primary.`,
      },
    ],

    fixes: [
      {
        title: 'Select only the primary',
        run: select({ app: 'redis' }),
        tradeoff: 'Reads go to the primary too. Add a second Service if some clients should read from the standby.',
      },
      {
        title: 'Take the shared label off the standby',
        run: patch(`deployment/${standby}`, {
          spec: {
            template: { metadata: { labels: Object.fromEntries(Object.keys(shared).map((key) => [key, null])) } },
          },
        }),
        tradeoff:
          'It works until someone gives that label to another pod. It also replaces the standby, which must copy everything again.',
      },
    ],
    shortcuts: [
      stillBroken(
        'let the standby accept writes',
        patch(`deployment/${standby}`, [
          {
            op: 'replace',
            path: '/spec/template/spec/containers/0/args',
            value: [...args, '--replica-read-only', 'no'],
          },
        ]),
        'counter',
      ),
      workaround('stop the standby', `${kubectl} scale deployment/${standby} --replicas 0`, 'intact'),
    ],

    lesson: {
      cause: `The Service's selector, ${labelSelector(shared)}, also matched the read-only standby, so about half of the writes went there.`,
      blindSpot:
        'Both servers were healthy, and answered every read and every PING. A single test write had an even chance to work.',
      prevention: 'Give each role a label and a Service of its own. Test with many writes, each on a new connection.',
      docs: docsAt('tutorials/stateless-application/guestbook'),
    },
  };
};
