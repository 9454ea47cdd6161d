import type { DrillContext } from '../../api/app.ts';
import { contextIn } from '../../api/namespaces.ts';
import type { KubeObject, Pod } from '../../kube/objects.ts';
import { statusesOf } from './stuck-pods.ts';

/** Adds the last warning about the workload, and the end of its log. */
export async function explain(whole: DrillContext, what: string, object: KubeObject, pod?: Pod): Promise<string> {
  const { kube, kubectl, sh } = contextIn(whole, object.metadata.namespace);
  const warning = (await kube.list('Event'))
    .filter(({ type, reason }) => type === 'Warning' && reason !== 'BackOff')
    .filter(({ involvedObject }) =>
      (involvedObject as { name?: string }).name?.startsWith((pod ?? object).metadata.name),
    )
    .at(-1)?.message;
  const container = pod && (statusesOf(pod).find(({ ready }) => !ready) ?? pod.spec.containers[0])?.name;
  const log = container
    ? await sh(`${kubectl} logs ${pod.metadata.name} -c ${container} --tail 3 --limit-bytes 600`).catch(() => '')
    : '';
  return [`${what}.`, warning, log.trim() && `Its log ends with: ${log.trim().replaceAll('\n', ' | ')}`]
    .filter(Boolean)
    .join(' ');
}
