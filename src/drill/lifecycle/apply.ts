import { ownedBy } from '../../api/manifests.ts';
import { contextIn, namespacesOf } from '../../api/namespaces.ts';
import { createsPods, isKind, titleOf } from '../../kube/kinds.ts';
import { whyNotUsable } from '../../kube/namespace.ts';
import { ApiError, type Condition, type Controller, hasCondition, type KubeObject } from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { waitFor } from '../../util/poll.ts';
import { quote } from '../../util/quote.ts';
import { hasHistory, type Plan } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';

/** The API server refused one of the plan's objects. */
export class ApplyError extends Error {
  readonly object: KubeObject;

  constructor(object: KubeObject, cause: ApiError) {
    super(`the API server refused ${titleOf(object)}: ${cause.message}`, { cause });
    this.object = object;
  }
}

export async function apply({ plan, context }: RunningDrill, object: KubeObject): Promise<void> {
  const strict = !plan.app.hasUnknownFields && !plan.skipsValidation;
  await context.kube.apply(object, { strict }).catch((error: unknown) => {
    throw error instanceof ApiError ? new ApplyError(object, error) : error;
  });
}

/** Helm or kustomize deploys these objects. */
const isPackaged = ({ app }: Plan, object: KubeObject): boolean => app.packaging !== undefined && ownedBy(app)(object);

/** Applies the objects that create no pods. Namespaces and CRDs come first, because other objects depend on them. */
export async function applyNonWorkloads(drill: RunningDrill): Promise<void> {
  const { plan, context } = drill;
  const isFirst = (object: KubeObject) => isKind(object, 'Namespace') || isDefinition(object);
  const objects = plan.objects.filter((object) => !createsPods(object) && !isPackaged(plan, object));
  for (const object of objects.filter(isFirst)) await apply(drill, object);
  for (const name of namespacesOf(plan.app, context).slice(1))
    await waitFor(`namespace ${name}`, async () => whyNotUsable(context.kube, name), 90, 30);
  for (const { metadata, spec } of objects.filter(isDefinition)) {
    const { group, names } = spec as { group: string; names: { kind: string } };
    await waitFor(`${metadata.name} to be served`, async () => {
      const status = (await context.kube.get(definitionKind, metadata.name))?.status as { conditions?: Condition[] };
      if (!hasCondition(status?.conditions, 'Established')) return 'it is not established';
      return void (await context.kube.list(`${names.kind}.${group}`));
    });
  }
  const quotas = objects.filter((object) => isKind(object, 'ResourceQuota'));
  for (const object of objects.filter((each) => !isFirst(each) && !quotas.includes(each))) await apply(drill, object);
  for (const quota of quotas) await applyQuota(drill, quota);
}

/** A ResourceQuota refuses all that it counts until the quota controller has calculated its usage. */
export async function applyQuota(drill: RunningDrill, quota: KubeObject): Promise<void> {
  const { name, namespace = drill.context.namespace } = quota.metadata;
  await apply(drill, quota);
  const obstacle = async () => {
    const live = await drill.context.kube.in(namespace).get('ResourceQuota', name);
    const { spec, status } = live as { spec?: { hard?: object }; status?: { used?: object } };
    const isCounted = !spec?.hard || status?.used;
    return isCounted ? undefined : 'its status shows no usage yet';
  };
  await waitFor(`the usage of ResourceQuota ${name} to be calculated`, obstacle, 90, 20);
}

const definitionKind = 'CustomResourceDefinition.apiextensions.k8s.io';
const isDefinition = (object: KubeObject): boolean => isKind(object, definitionKind);

/** Applies the earlier revisions with no replicas, which only records them, and then all workloads at once. */
export async function applyWorkloads(drill: RunningDrill, isWanted = (_object: KubeObject) => true): Promise<void> {
  const { plan, context } = drill;
  const revisions = plan.revisions.map(({ objects }) =>
    objects.filter((object) => createsPods(object) && isWanted(object) && !isPackaged(plan, object)),
  );
  for (const fault of plan.faults) await fault.beforeWorkloads?.(context);
  for (const earlier of revisions.slice(0, -1).map((objects) => objects.filter(hasHistory))) {
    for (const object of earlier) await apply(drill, withoutReplicas(object));
    for (const { metadata } of earlier) {
      const obstacle = async () =>
        unfinished((await contextIn(context, metadata.namespace).kube.get('Deployment', metadata.name)) as Controller);
      await waitFor('an earlier revision to be recorded', obstacle, 90, 20);
    }
  }
  await Promise.all((revisions.at(-1) ?? []).map((object) => apply(drill, object)));
  if (plan.app.packaging) await context.sh(`cd ${quote(context.workspace)}\n${plan.app.packaging.deploy}`);
}

const withoutReplicas = (object: KubeObject): KubeObject => ({
  ...object,
  spec: { ...(object as Controller).spec, replicas: 0 },
});
