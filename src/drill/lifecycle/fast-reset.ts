// A reset that puts back only what the player changed, so that all other pods keep running.
import type { Scenario } from '../../api/scenario.ts';
import type { AuditEntry } from '../../cluster/audit.ts';
import { groupOf, isKind } from '../../kube/kinds.ts';
import { type KubeObject, pluralOf } from '../../kube/objects.ts';
import { waitFor } from '../../util/poll.ts';
import { type RunningDrill, reconnectDrill } from '../running.ts';
import { currentDrill } from '../store/current.ts';
import { addedFaults } from '../store/events.ts';
import { hasOutage } from '../store/outage.ts';
import { confirmOutage } from '../verify/confirm.ts';
import { applyWorkloads } from './apply.ts';
import { preparePlayerShell } from './deploy.ts';
import type { DrillOptions } from './options.ts';

/** Returns undefined, and changes nothing, if the player may have changed more than this can put back. */
export async function fastReset(
  { directory, progress, shell }: DrillOptions,
  scenario: Scenario,
): Promise<RunningDrill | undefined> {
  const current = currentDrill(directory);
  const drill = await reconnectDrill(current, scenario, shell);
  const isAsPlanned = hasOutage(directory) && addedFaults(current.events).length === 0;
  const changed = isAsPlanned && (await changedObjects(drill));
  if (!changed) return undefined;

  current.log.append({ type: 'reset' });
  await restore(drill, changed);
  await progress.step('Confirming the outage', () =>
    Promise.all([preparePlayerShell(drill), drill.probe.ensure().then(() => confirmOutage(drill))]),
  );
  return drill;
}

/** The app's objects that the player changed. Returns undefined if anything else may have changed. */
async function changedObjects({ plan, environment }: RunningDrill): Promise<KubeObject[] | undefined> {
  if (
    // In a duel, a fault from the menu is not in the audit log.
    plan.faults.length === 0 ||
    plan.app.prepare ||
    plan.app.packaging ||
    plan.app.adopted ||
    plan.faults.some((fault) => fault.prepareCluster || fault.beforeWorkloads || fault.inject)
  )
    return undefined;
  const changed = (await environment.knownChanges())?.map((change) =>
    change.objectRef?.namespace === plan.params.namespace ? changedBy(change, plan.objects) : undefined,
  );
  return changed?.every((object) => object !== undefined) ? changed : undefined;
}

/** No pod reads these kinds, so putting one back needs no new pod. */
const isRouting = (object: KubeObject): boolean =>
  ['Service', 'Ingress', 'NetworkPolicy'].some((kind) => isKind(object, kind));
const isDeployment = (object: KubeObject): boolean => isKind(object, 'Deployment');

/** The one object of the app that a request changed, if that object can be put back by itself. */
function changedBy({ verb, objectRef = {} }: AuditEntry, objects: KubeObject[]): KubeObject | undefined {
  const { apiGroup = '', resource, name, subresource } = objectRef;
  const isEdit = ['patch', 'update'].includes(verb);
  return objects.find((object) => {
    const isNamed = groupOf(object) === apiGroup && pluralOf(object.kind) === resource && object.metadata.name === name;
    if (!isDeployment(object)) return isRouting(object) && isNamed && isEdit && !subresource;
    const isOwnPod = resource === 'pods' && isCreatedBy(object, name) && (verb !== 'create' || subresource);
    return isOwnPod || (isNamed && isEdit);
  });
}

/** A Deployment's ReplicaSets add a hash to its name, and their pods add five more characters. */
const isCreatedBy = ({ metadata }: KubeObject, name = ''): boolean =>
  name.startsWith(metadata.name) && /^-[b-df-hj-np-tv-z2-9]{6,10}(-\w{5})?$/.test(name.slice(metadata.name.length));

/** Applies the routing objects again, and creates the changed Deployments again. */
async function restore(drill: RunningDrill, changed: KubeObject[]): Promise<void> {
  const { plan, context } = drill;
  const deployments = [...new Set(changed.filter(isDeployment))];
  await Promise.all([
    ...plan.objects.filter(isRouting).map((object) => context.kube.apply(object)),
    ...deployments.map((object) => removeWithPods(drill, object)),
  ]);
  const names = deployments.map(({ metadata }) => metadata.name);
  await applyWorkloads(drill, (object) => isDeployment(object) && names.includes(object.metadata.name));
}

/** Pods are found by name, because a player may have detached one from its ReplicaSet. */
async function removeWithPods({ context: { kube } }: RunningDrill, deployment: KubeObject): Promise<void> {
  const { name } = deployment.metadata;
  await kube.remove('Deployment', name);
  const obstacle = async () => {
    const all = [...(await kube.list('ReplicaSet')), ...(await kube.list('Pod'))];
    const left = all.filter(({ metadata }) => isCreatedBy(deployment, metadata.name));
    for (const { kind, metadata } of left) await kube.remove(kind, metadata.name);
    return left.length > 0 || (await kube.get('Deployment', name)) ? 'it is still there' : undefined;
  };
  await waitFor(`${name} to be removed`, obstacle, 5, 20);
}
