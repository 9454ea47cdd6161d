// A hook that edits an object leaves its healthy values in the annotation of `kubectl apply`, where anyone could read the answer.

import { isCulprit } from '../../../verifiers/guards/desired.ts';
import type { Fault } from '../../api/fault.ts';
import { contextIn } from '../../api/namespaces.ts';
import { isSubset } from '../../api/subset.ts';
import { lastApplied } from '../../kube/client.ts';
import { groupKindOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { isFields } from '../../util/fields.ts';
import type { RunningDrill } from '../running.ts';

/** The value as it is now, with only the fields that the manifest has. */
export function narrowedTo(applied: unknown, live: unknown): unknown {
  if (Array.isArray(applied) && Array.isArray(live))
    return live.map((item, index) => {
      const twin = item?.name ? applied.find((each) => each?.name === item.name) : applied[index];
      return twin === undefined ? item : narrowedTo(twin, item);
    });
  if (!isFields(applied) || !isFields(live)) return live;
  return Object.fromEntries(Object.keys(applied).map((key) => [key, narrowedTo(applied[key], live[key])]));
}

/** Makes each of the fault's objects look as if it had been applied as it is. With a repository, that has the truth anyway. */
export async function forgetHealthyValues({ plan, context }: RunningDrill, fault: Fault): Promise<void> {
  const objects = plan.app.repository ? [] : plan.objects.filter((object) => isCulprit([fault], object));
  for (const object of objects) {
    const [{ kube }, kind, { name }] = [
      contextIn(context, object.metadata.namespace),
      groupKindOf(object),
      object.metadata,
    ];
    const live = await kube.get(kind, name);
    const applied: KubeObject | undefined =
      JSON.parse(live?.metadata.annotations?.[lastApplied] ?? 'null') ?? undefined;
    if (!applied || isSubset(live, { ...applied, metadata: undefined })) continue;
    const text = `${JSON.stringify({ ...(narrowedTo(applied, live) as object), metadata: applied.metadata })}\n`;
    await kube.patch(kind, name, { metadata: { annotations: { [lastApplied]: text } } });
  }
}
