import type { Verifier } from '../../../src/api/app.ts';
import { isWorkload } from '../../../src/kube/kinds.ts';
import type { Controller, KubeObject, Pod } from '../../../src/kube/objects.ts';
import { unfinished } from '../../../src/kube/rollout.ts';
import { scaled } from '../../../src/util/deadline.ts';
import { poll } from '../../../src/util/poll.ts';
import { guard } from '../../combinators.ts';
import { type ClusterContext, listed, type OwnCluster } from '../reference.ts';
import { currentFacts } from './nodes.ts';
import { describeObject } from './objects.ts';

/** A component that was just restarted gets this long to come back. */
const waitSeconds = 30;

interface Finding {
  sentence: string;
  /** Set if it may pass without anyone's help. */
  mayRecover?: boolean;
}

/** The cluster's own workloads and static pods run, new Services get traffic, and names resolve. */
export const components = (cluster: OwnCluster): Verifier =>
  guard('components', "The cluster's own components are in place", async (context) =>
    listed(await componentObjections(context, cluster)),
  );

export async function componentObjections(context: ClusterContext, cluster: OwnCluster): Promise<string[]> {
  const isFinal = (found: Finding[]) => found.length === 0 || found.some(({ mayRecover }) => !mayRecover);
  const found = await poll(() => findings(context, cluster), isFinal, { seconds: scaled(waitSeconds) });
  const lasting = found.filter(({ mayRecover }) => !mayRecover);
  return (lasting.length > 0 ? lasting : found).map(({ sentence }) => sentence);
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
  const isNew = ({ sentence }: Finding) => !cluster.untouched.includes(sentence);
  const ofObjects = found.flat().filter(isNew);
  return ofObjects.length > 0 ? ofObjects : (await checkBehaviour(context, cluster)).filter(isNew);
}

async function checkWorkload({ kube }: ClusterContext, original: KubeObject): Promise<Finding[]> {
  const { name, namespace = '' } = original.metadata;
  const live = (await kube.in(namespace).get(original.kind, name)) as Controller | undefined;
  const title = describeObject(original);
  if (!live || live.metadata.deletionTimestamp) return [{ sentence: `${title} is gone.` }];
  const { spec, status, metadata } = live;
  if (spec.replicas === 0) return [{ sentence: `${title} is scaled to zero.` }];
  if (status?.desiredNumberScheduled === 0)
    return [
      { sentence: `${title} runs on no node.`, mayRecover: metadata.generation === original.metadata.generation },
    ];
  // No drill waits for the workloads of other namespaces, so they may never have been ready.
  const isRolling = namespace === 'kube-system' && unfinished(live);
  return isRolling ? [{ sentence: `${title} does not have all its pods ready.`, mayRecover: true }] : [];
}

async function checkStaticPods(context: ClusterContext, manifests: string[]): Promise<Finding[]> {
  const [pods, facts] = await Promise.all([
    context.kube.in('kube-system').list('Pod', { tier: 'control-plane' }),
    currentFacts(context),
  ]);
  return manifests.flatMap((path) => {
    const name = path.replace(/.*\/|\.yaml$/g, '');
    if (!(`file ${path}` in facts)) return { sentence: `The static pod ${name} has no manifest at ${path}.` };
    const isUp = pods.some((pod) => pod.metadata.labels?.component === name && keepsRunning(pod));
    return isUp ? [] : { sentence: `The static pod ${name} is not running.`, mayRecover: true };
  });
}

/** These pods become ready long after they work. One with a bad setting exits at once. */
function keepsRunning({ status }: Pod): boolean {
  const [{ ready = false, state = {} } = {}] = status?.containerStatuses ?? [];
  return ready || Date.now() - Date.parse(state.running?.startedAt ?? '') > 5000;
}

async function checkBehaviour({ send }: ClusterContext, cluster: OwnCluster): Promise<Finding[]> {
  const [routes, replies] = await Promise.all([
    cluster.routes(),
    send(
      ['kubernetes.default', 'kube-dns.kube-system'].map((name) => ({
        protocol: 'dns',
        host: `${name}.svc.cluster.local`,
        port: 53,
      })),
    ),
  ]);
  const sentences = [
    ...(routes ? [] : ['A new Service gets no traffic, so kube-proxy does not work.']),
    ...(replies.every(({ outcome }) => outcome === 'answered')
      ? []
      : ["The cluster's DNS does not resolve the names of all Services."]),
  ];
  return sentences.map((sentence) => ({ sentence, mayRecover: true }));
}
