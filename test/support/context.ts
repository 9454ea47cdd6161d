// An in-memory DrillContext, for the logic of verifiers and guards. Cluster behaviour is tested on real clusters.
import { isSubset } from '../../src/api/subset.ts';
import { isKind } from '../../src/kube/kinds.ts';

const images = { app: 'sample:1', toolbox: 'toolbox:1', ingress: 'ingress:1' };
const labels = { component: 'frontend' };

export const object = (apiVersion, kind, name, fields = {}, team = 'shop') => ({
  apiVersion,
  kind,
  metadata: { name, labels: { team } },
  ...fields,
});

/** A workload whose main container is its second one. */
export function workload(kind, name, podLabels = labels) {
  const spec = {
    securityContext: { runAsNonRoot: true },
    containers: [
      { name: 'exporter', image: 'exporter:1', ports: [{ name: 'metrics', containerPort: 9100 }] },
      { name: 'server', image: 'nginx:1', ports: [{ name: 'web', containerPort: 8080 }] },
    ],
  };
  if (kind === 'Pod') return { apiVersion: 'v1', kind, metadata: { name, labels: { ...podLabels } }, spec };
  const template = { metadata: { labels: { ...podLabels } }, spec };
  if (kind === 'ReplicationController')
    return object('v1', kind, name, { spec: { replicas: 2, selector: { ...podLabels }, template } });
  return object('apps/v1', kind, name, {
    spec: { replicas: 2, selector: { matchLabels: { ...podLabels } }, template },
  });
}

/** The workload, its container and its Service have different names, and the target's port is the Service's second. */
export function appOf(kind = 'Deployment') {
  const ports = [
    { name: 'metrics', port: 9100, targetPort: 'metrics' },
    { name: 'http', port: 80, targetPort: 'web' },
  ];
  const service = object('v1', 'Service', 'storefront', { spec: { selector: { ...labels }, ports } });
  const target = { kind, name: 'web', container: 'server', service: 'storefront', port: 8080, servicePort: 80 };
  return { team: 'shop', target, manifests: [workload(kind, 'web'), service], checks: [] };
}

/** A ready pod, as the workload's controller would create it. */
export function podOf({ kind, metadata, spec }, name, podIP) {
  const status = { podIP, conditions: [{ type: 'Ready', status: 'True' }] };
  if (kind === 'Pod') return structuredClone({ apiVersion: 'v1', kind, metadata, spec, status });
  const hash = kind === 'Deployment' ? { 'pod-template-hash': '5d8f7' } : {};
  const owner = { name: [metadata.name, ...Object.values(hash)].join('-'), controller: true };
  return structuredClone({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { ...spec.template.metadata.labels, ...hash }, ownerReferences: [owner] },
    spec: spec.template.spec,
    status,
  });
}

export const endpointOf = ({ metadata, status }) => ({ addresses: [status.podIP], targetRef: { name: metadata.name } });

/** The objects of a cluster in which the app is healthy. Tests change them in place. */
function liveObjectsOf(app) {
  const [workload, service, ...others] = structuredClone(app.manifests);
  const isPod = workload.kind === 'Pod';
  const pods = (isPod ? [0] : [0, 1]).map((index) => podOf(workload, `web-${index}`, `10.1.0.${index + 1}`));
  const daemons = { desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2 };
  workload.status = { replicas: 2, updatedReplicas: 2, readyReplicas: 2, ...daemons };
  service.spec.clusterIP ??= '10.96.0.5';
  const slice = {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { name: 'storefront-1', labels: { 'kubernetes.io/service-name': 'storefront' } },
    ports: [
      { name: 'metrics', port: 9100 },
      { name: 'http', port: 8080 },
    ],
    endpoints: pods.map(endpointOf),
  };
  const addresses = [
    { type: 'Hostname', address: 'node' },
    { type: 'InternalIP', address: '172.18.0.2' },
  ];
  const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node' }, status: { addresses } };
  const objects = [...(isPod ? [] : [workload]), service, ...others, ...pods, slice, node];
  const template = isPod ? pods[0] : workload.spec.template;
  const remove = (gone) => objects.splice(objects.indexOf(gone), 1);
  return { objects, workload: isPod ? pods[0] : workload, template, service, pods, slice, node, remove };
}

function kubeOf(objects, namespace, methods) {
  const all = (kind) =>
    objects.filter((each) => isKind(each, kind) && (each.metadata.namespace ?? 'shop') === namespace);
  return {
    in: (other) => kubeOf(objects, other, methods),
    get: async (kind, name) => structuredClone(all(kind).find(({ metadata }) => metadata.name === name)),
    list: async (kind, wanted = {}) =>
      structuredClone(all(kind).filter(({ metadata }) => isSubset(metadata.labels ?? {}, wanted))),
    async create(created, { dryRun } = {}) {
      if (!dryRun) throw new Error('a check must not create anything');
      return structuredClone(created);
    },
    ...methods,
  };
}

/**
 * `change` edits the live objects. `answer(request, index)` returns the reply to each request, and `sent` lists the
 * requests. `kube` replaces methods of the API, and other fields replace those of the context.
 */
export function contextOf({ app = appOf(), change = () => {}, answer = () => answered(), kube = {}, ...fields } = {}) {
  const [live, sent] = [liveObjectsOf(app), []];
  change(live);
  return {
    app,
    images,
    namespace: 'shop',
    kubectl: 'kubectl -n shop',
    nodePort: 30_000,
    kube: kubeOf(live.objects, 'shop', kube),
    send: async (requests) => requests.map((request) => answer(request, sent.push(request) - 1)),
    live,
    sent,
    ...fields,
  };
}

/** What the general guards compare with, for a drill with one fault that is fixed. */
export const desiredOf = (healthy, { deployed = healthy, ...fault } = {}) => ({
  healthy,
  deployed,
  faults: [{ culprits: [], present: async () => false, ...fault }],
  excused: () => [],
});

export const answered = (fields = {}) => ({ outcome: 'answered', status: 200, body: 'Welcome', ...fields });

/** An answer from the sample program in the app `shop`. */
export const signedBy = (pod, fields = {}) => answered({ by: { app: 'shop', pod }, ...fields });

/** Runs a verifier, and returns its status and evidence as one line. */
export async function observe(verifier, context) {
  const { status, evidence } = await verifier.observe(context);
  return `${status}: ${evidence}`;
}
