import type { Controller, KubeObject } from '../kit/objects.ts';
import { poll, waitFor } from '../kit/poll.ts';
import { unfinished } from '../kit/rollout.ts';
import { impatient, patient } from './pending.ts';
import { hasHistory, isWorkload } from './plan.ts';
import type { Stage } from './stage.ts';
import { pendingIn } from './verify.ts';

/** Puts the plan's app on a clean cluster, with its faults in it from the first pod on. Only pods wait for `images`. */
export async function deploy(stage: Stage, images?: Promise<void>): Promise<void> {
  const { plan, scene } = stage;
  await Promise.all([stage.site.cluster && makeNamespace(stage), plan.app.prepare?.(scene)]);
  for (const object of plan.objects) if (!isWorkload(object)) await apply(stage, object);
  await images;
  await deployWorkloads(stage, () => true);
  for (const fault of plan.faults) {
    if (!fault.inject) continue;
    await settle(stage, patient);
    await fault.inject(scene);
  }
}

/** History is written while the cluster is still quiet, and then all pods are asked for at once. */
export async function deployWorkloads(stage: Stage, isWanted: (object: KubeObject) => boolean): Promise<void> {
  const { plan, scene } = stage;
  const revisions = plan.revisions.map(({ objects }) => objects.filter(isWorkload).filter(isWanted));
  for (const fault of plan.faults) await fault.arm?.(scene);
  for (const earlier of revisions.slice(0, -1).map((objects) => objects.filter(hasHistory))) {
    for (const object of earlier) await apply(stage, idle(object));
    for (const { metadata } of earlier) {
      const obstacle = async () => unfinished((await scene.kube.get('Deployment', metadata.name)) as Controller);
      await waitFor('an earlier revision to be recorded', obstacle, 90, 20);
    }
  }
  await Promise.all((revisions.at(-1) ?? []).map((object) => apply(stage, object)));
}

async function apply({ plan, scene }: Stage, object: KubeObject): Promise<void> {
  const strict = !plan.faults.some((fault) => fault.unvalidated);
  await scene.kube.apply(object, { strict });
}

/** Waits until every pod is ready or plainly never will be. */
export function settle(stage: Stage, patience = impatient): Promise<void> {
  const pending = pendingIn(stage, patience);
  return waitFor('the pods to settle', async () => (await pending())?.what, 150);
}

async function makeNamespace({ scene: { kube, namespace } }: Stage): Promise<void> {
  await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  // A pod made before this would be refused, and leave an event that has nothing to do with the drill.
  await waitFor('the namespace', async () =>
    (await poll(() => kube.get('ServiceAccount', 'default'), Boolean, { seconds: 1, everyMs: 30 }))
      ? undefined
      : 'it has no ServiceAccount',
  );
}

/** With no replicas, an earlier revision enters the history without ever serving. */
const idle = (object: KubeObject): KubeObject => ({ ...object, spec: { ...(object as Controller).spec, replicas: 0 } });
