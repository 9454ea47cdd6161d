import type { DrillContext, Verifier } from '../../src/api/app.ts';
import { dryRunPod, livePods, liveService, liveTemplate, readyEndpoints } from '../../src/api/live.ts';
import { contextIn, objectsIn } from '../../src/api/namespaces.ts';
import type { Observation } from '../../src/api/observation.ts';
import { fail } from '../../src/api/observation.ts';
import { isSubset } from '../../src/api/subset.ts';
import { findService, findWorkload, servicePortIndex, templateOf } from '../../src/api/target.ts';
import {
  type Controller,
  isReady,
  type KubeObject,
  type Labels,
  type Pod,
  type PodTemplate,
  selects,
} from '../../src/kube/objects.ts';
import { amountOf } from '../../src/kube/quantity.ts';
import { needsRoomToRoll, unfinished } from '../../src/kube/rollout.ts';
import { getWorkload, ownerOf, withClaims } from '../../src/kube/workload.ts';
import { scaled } from '../../src/util/deadline.ts';
import { poll } from '../../src/util/poll.ts';
import { guard, harm } from '../combinators.ts';

/** Judges whether new pods would serve as the running ones do. It replaces no pod. */
export function lasting(workloads: KubeObject[]): Verifier {
  const objection = async (context: DrillContext) => {
    for (const workload of workloads) {
      const found = await checkWorkload(contextIn(context, workload.metadata.namespace), workload);
      if (found) return found;
    }
    return checkService(context);
  };
  return guard('lasts', 'The fix survives new pods', objection, { mitigation: true });
}

async function checkWorkload(context: DrillContext, deployed: KubeObject): Promise<string | Observation | undefined> {
  const { name } = deployed.metadata;
  const live = await getWorkload(context.kube, deployed.kind, name);
  if (!live) return `${name} is gone, so nothing would replace its pods.`;
  const template = templateOf(live);
  // The healthy app may have these settings itself. Only a value that the fix brought in counts.
  const healthy = objectsIn(context.app.manifests, context.namespace).find(
    ({ kind, metadata }) => kind === deployed.kind && metadata.name === name,
  );
  const isNew = (field: 'hostAliases' | 'nodeName') =>
    template.spec[field] && !isSubset(healthy && templateOf(healthy).spec[field], template.spec[field]);
  if (isNew('hostAliases')) return `${name} has IP addresses in its hosts file, and addresses change.`;
  // Nothing replaces a bare Pod, so the `committed` guard judges it.
  if (live.kind === 'Pod') return undefined;
  if (isNew('nodeName')) return `${name} is tied to one node by name, and would go down with it.`;
  const admitted = await dryRunPod(context, withClaims(live as Controller));
  if (typeof admitted === 'string')
    return (await hasRoomForReplacement(context, live as Controller, admitted))
      ? undefined
      : `A new pod of ${name} would be refused.`;
  // Admission may change every pod. That is harmless if a pod which was changed in the same way is ready.
  const isTried = async () =>
    (await livePods(context, name)).some((pod) => isReady(pod) && matchesTemplate(pod, admitted));
  if (!matchesTemplate(admitted, template) && !(await isTried()))
    return `A new pod of ${name} would differ from its template.`;
  if ((live as Controller).spec.paused && !(healthy as Controller | undefined)?.spec.paused)
    return `The rollout of ${name} is paused, so the next deploy would have no effect.`;
  const stuck = unfinished(await readyAgain(context, live as Controller));
  return stuck && fail(`The rollout is not complete: ${stuck}.`, 'unfinished');
}

/** A kubelet that was restarted reports its running pods as not Ready, until it has probed each of them again. */
async function readyAgain(context: DrillContext, live: Controller): Promise<Controller> {
  const isRunning = ({ status }: Pod) => status?.containerStatuses?.every(({ state }) => state?.running);
  if (!unfinished(live) || live.status?.updatedReplicas !== live.status?.replicas) return live;
  if (!(await livePods(context, live.metadata.name)).every(isRunning)) return live;
  const read = async () => ((await getWorkload(context.kube, live.kind, live.metadata.name)) ?? live) as Controller;
  return poll(read, (now) => !unfinished(now), { seconds: scaled(15) });
}

/** A quota that is exactly full refuses one more pod, but admits one that replaces a running pod of the same template. */
async function hasRoomForReplacement({ kube }: DrillContext, live: Controller, refusal: string): Promise<boolean> {
  const name = /exceeded quota: ([^,]+),/.exec(refusal)?.[1];
  if (!name || live.spec.paused || unfinished(live) || needsRoomToRoll(live)) return false;
  const { hard = {}, used = {} } = ((await kube.get('ResourceQuota', name))?.status ?? {}) as Record<string, Labels>;
  return Object.entries(hard).every(([resource, limit]) => amountOf(used[resource] ?? 0) <= amountOf(limit));
}

/** Admission adds a token mount and defaults, so only the fields that decide whether the app runs are compared. */
function matchesTemplate(pod: Pod, template: PodTemplate): boolean {
  const essentials = ({ spec }: PodTemplate) =>
    spec.containers.map(({ image, args, env, resources }) => ({ image, args, env, resources }));
  return isSubset(essentials(pod), essentials(template));
}

async function checkService(context: DrillContext): Promise<string | Observation | undefined> {
  const { manifests, target } = context.app;
  const { name, kind } = target;
  const [service, template] = await Promise.all([liveService(context), liveTemplate(context)]);
  if (!service || !template) return undefined;
  if (!selects(service.spec.selector, template.metadata?.labels))
    return `This fix relies on a manual edit. A new pod of ${name} would get no traffic.`;
  if (service.spec.publishNotReadyAddresses && !findService(manifests, target)?.spec.publishNotReadyAddresses)
    return harm(`Service ${service.metadata.name} now sends traffic to pods that are not ready.`);

  const port = service.spec.ports?.[servicePortIndex(service, target)];
  for (const { pod: podName } of port ? await readyEndpoints(context, service.metadata.name, port) : []) {
    const pod = podName ? await context.kube.get('Pod', podName) : undefined;
    const owner = kind === 'Pod' ? (ownerOf(pod) ?? podName) : ownerOf(pod);
    if (pod && owner !== name && isSelectedWhenHealthy(context, owner)) continue;
    if (!pod || owner !== name)
      return `Traffic is served by ${podName ?? 'an address'}, which ${kind} ${name} did not create.`;
    if (matchesTemplate(pod, template)) continue;
    const admitted = await dryRunPod(context, template);
    if (typeof admitted === 'string' || !matchesTemplate(pod, admitted))
      return `Pod ${podName} differs from the pods that would replace it.`;
  }
  return undefined;
}

/** A healthy Service may select several workloads, such as a stable version and a canary. */
function isSelectedWhenHealthy({ app: { manifests, target } }: DrillContext, name?: string): boolean {
  const workload = name === undefined ? undefined : findWorkload(manifests, target, name);
  const selector = findService(manifests, target)?.spec.selector;
  return workload !== undefined && selects(selector, templateOf(workload).metadata?.labels);
}
