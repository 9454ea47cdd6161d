import type { Verifier } from '../../../src/api/app.ts';
import { fail } from '../../../src/api/observation.ts';
import { isWorkload } from '../../../src/kube/kinds.ts';
import type { Controller, KubeObject, Pod } from '../../../src/kube/objects.ts';
import { unfinished } from '../../../src/kube/rollout.ts';
import { succeeded } from '../../../src/traffic/request.ts';
import { scaled } from '../../../src/util/deadline.ts';
import { poll } from '../../../src/util/poll.ts';
import { guard } from '../../combinators.ts';
import type { ClusterContext, OwnCluster } from '../desired.ts';
import { apartFrom, listed, type Objection, objectTo, refTo } from '../difference.ts';
import { currentFacts } from './nodes.ts';
import { describeObject } from './objects.ts';

/** A component that was just restarted gets this long to come back. */
const waitSeconds = 30;

interface Finding extends Objection {
  /** Set if it may pass without anyone's help. */
  mayRecover?: boolean;
}

/** The cluster's own workloads and static pods run, new Services get traffic, and names resolve. */
export const components = (cluster: OwnCluster): Verifier =>
  guard('components', "The cluster's own components are in place", async (context) => {
    const found = await lastingFindings(context, cluster);
    return found.length > 0 && fail(listed(found), ...(found[0]?.mayRecover ? ['timed out'] : []));
  });

export const componentObjections = async (context: ClusterContext, cluster: OwnCluster): Promise<Objection[]> =>
  (await lastingFindings(context, cluster)).map(({ mayRecover: _mayRecover, ...objection }) => objection);

async function lastingFindings(context: ClusterContext, cluster: OwnCluster): Promise<Finding[]> {
  const isFinal = (found: Finding[]) => found.length === 0 || found.some(({ mayRecover }) => !mayRecover);
  const found = await poll(() => findings(context, cluster), isFinal, { seconds: scaled(waitSeconds) });
  const lasting = found.filter(({ mayRecover }) => !mayRecover);
  return lasting.length > 0 ? lasting : found;
}

async function findings(context: ClusterContext, cluster: OwnCluster): Promise<Finding[]> {
  const { objects, node } = cluster.baseline();
  const workloads = Object.values(objects).filter((object) => isWorkload(object) && object.kind !== 'Pod');
  const manifests = Object.keys(node).flatMap(
    (fact) => /^file (\/etc\/kubernetes\/manifests\/[\w-]+\.yaml)$/.exec(fact)?.[1] ?? [],
  );
  const found = await Promise.all([
    ...workloads.map((workload) => checkWorkload(context, workload)),
    checkStaticPods(context, manifests),
  ]);
  const ofObjects = apartFrom(cluster.untouched, found.flat());
  return ofObjects.length > 0 ? ofObjects : apartFrom(cluster.untouched, await checkBehaviour(context));
}

async function checkWorkload({ kube }: ClusterContext, original: KubeObject): Promise<Finding[]> {
  const { name, namespace = '' } = original.metadata;
  const live = (await kube.in(namespace).get(original.kind, name)) as Controller | undefined;
  const found = (path: string[], what: string, mayRecover = false) => [
    { ...objectTo(refTo(original), path, `${describeObject(original)} ${what}.`), mayRecover },
  ];
  if (!live || live.metadata.deletionTimestamp) return found([], 'is gone');
  const { spec, status, metadata } = live;
  if (spec.replicas === 0) return found(['replicas'], 'is scaled to zero');
  if (status?.desiredNumberScheduled === 0)
    return found(['desiredNumberScheduled'], 'runs on no node', metadata.generation === original.metadata.generation);
  // No drill waits for the workloads of other namespaces, so they may never have been ready.
  const isRolling = namespace === 'kube-system' && unfinished(live);
  return isRolling ? found(['status'], 'does not have all its pods ready', true) : [];
}

async function checkStaticPods(context: ClusterContext, manifests: string[]): Promise<Finding[]> {
  const [pods, facts] = await Promise.all([
    context.kube.in('kube-system').list('Pod', { tier: 'control-plane' }),
    currentFacts(context),
  ]);
  return manifests.flatMap((path) => {
    const name = path.replace(/.*\/|\.yaml$/g, '');
    const object = { kind: 'Pod', name, namespace: 'kube-system' };
    if (!(`file ${path}` in facts)) return objectTo(object, [], `The static pod ${name} has no manifest at ${path}.`);
    const isUp = pods.some((pod) => pod.metadata.labels?.component === name && keepsRunning(pod));
    return isUp ? [] : { ...objectTo(object, ['status'], `The static pod ${name} is not running.`), mayRecover: true };
  });
}

/** These pods become ready long after they work. One with a bad setting exits at once. */
function keepsRunning({ status }: Pod): boolean {
  const [{ ready = false, state = {} } = {}] = status?.containerStatuses ?? [];
  return ready || Date.now() - Date.parse(state.running?.startedAt ?? '') > 5000;
}

async function checkBehaviour({ send, awaitRouting }: ClusterContext): Promise<Finding[]> {
  const [routes, replies] = await Promise.all([
    awaitRouting(),
    send(
      ['kubernetes.default', 'kube-dns.kube-system'].map((name) => ({
        protocol: 'dns',
        host: `${name}.svc.cluster.local`,
        port: 53,
      })),
    ),
  ]);
  const failing = (kind: string, name: string, sentence: string) => [
    { ...objectTo({ kind, name, namespace: 'kube-system' }, ['traffic'], sentence), mayRecover: true },
  ];
  return [
    ...(routes
      ? []
      : failing('DaemonSet', 'kube-proxy', 'A new Service gets no traffic, so kube-proxy does not work.')),
    ...(replies.every(succeeded)
      ? []
      : failing('Service', 'kube-dns', "The cluster's DNS does not resolve the names of all Services.")),
  ];
}
