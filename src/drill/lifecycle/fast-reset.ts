// A reset that puts back only what the player changed, so that all other pods keep running.

import pMap from 'p-map';
import type { Scenario } from '../../api/scenario.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { waitFor } from '../../util/poll.ts';
import type { Plan } from '../plan/plan.ts';
import { recordOutage } from '../record/outage.ts';
import { type RunningDrill, reconnectDrill } from '../running.ts';
import { currentDrill } from '../store/current.ts';
import { addedFaults } from '../store/events.ts';
import { confirmOutage } from '../verify/confirm.ts';
import { applyWorkloads } from './apply.ts';
import { type ChangedObjects, changedObjects, isCreatedBy, isDeployment, isRouting } from './changed-objects.ts';
import { preparePlayerShell } from './deploy.ts';
import type { DrillOptions } from './options.ts';

/** Returns undefined, and changes nothing, if the player may have changed more than this can put back. */
export async function fastReset(
  { directory, progress, shell }: DrillOptions,
  scenario: Scenario,
): Promise<RunningDrill | undefined> {
  const current = currentDrill(directory);
  const drill = await reconnectDrill(current, scenario, shell);
  const isAsPlanned = isOnlyManifests(drill.plan) && addedFaults(current.events).length === 0;
  const changed = isAsPlanned && (await changedObjects(drill));
  if (!changed) return undefined;

  current.log.append({ type: 'reset' });
  await restore(drill, changed);
  await progress.step('Confirming the outage', () =>
    Promise.all([preparePlayerShell(drill), drill.probe.ensure().then(() => confirmOutage(drill))]),
  );
  await Promise.all([drill.environment.forgetChanges?.(), changed.edited.some(isDeployment) && recordOutage(drill)]);
  return drill;
}

/** Whether the manifests alone make the outage. In a duel, a fault from the menu is not in the plan. */
const isOnlyManifests = ({ app, faults }: Plan): boolean =>
  faults.length > 0 &&
  !(app.prepare || app.packaging || app.startsHealthy) &&
  !faults.some((fault) => fault.prepareCluster || fault.beforeWorkloads || fault.inject);

/** Deletes the player's objects, applies the routing objects again, and creates the changed Deployments again. */
async function restore(drill: RunningDrill, { edited, added }: ChangedObjects): Promise<void> {
  const { plan, context } = drill;
  const deployments = edited.filter(isDeployment);
  const remove = ({ kind, metadata }: KubeObject) =>
    context.kube.in(metadata.namespace ?? '').remove(kind, metadata.name);
  await pMap(added, remove, { concurrency: 8 });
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
