// Turns the differences between two states of a cluster into kubectl commands.

import { isDeepStrictEqual } from 'node:util';
import { labelSelector, lines } from '../../api/commands.ts';
import { podSelectorOf } from '../../api/target.ts';
import { toYaml } from '../../api/yaml.ts';
import type { Environment } from '../../environment/environment.ts';
import { groupKindOf, isKind, type Versions, versionsOf } from '../../kube/kinds.ts';
import { ApiError, type Controller, type Kube, type KubeObject, type NodeObject } from '../../kube/objects.ts';
import { isFields } from '../../util/fields.ts';
import { quote } from '../../util/quote.ts';
import { readObjects } from './objects.ts';

export interface Operation {
  op: 'add' | 'remove' | 'replace';
  path: string;
  value?: unknown;
}

/** The JSON patch that turns `before` into `after`. It names only what differs, so it also fits a similar object. */
export function patchBetween(before: unknown, after: unknown, path = ''): Operation[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return after.flatMap((item, index) => patchBetween(before[index], item, `${path}/${index}`));
  if (!isFields(before) || !isFields(after)) return [{ op: 'replace', path, value: after }];
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key): Operation[] => {
    const below = `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    if (!Object.hasOwn(after, key)) return [{ op: 'remove', path: below }];
    return Object.hasOwn(before, key)
      ? patchBetween(before[key], after[key], below)
      : [{ op: 'add', path: below, value: after[key] }];
  });
}

export interface Change extends Versions {
  /** Set if a field differs that cannot be patched. */
  isRecreated?: boolean;
}

/** The cluster sets these taints itself, for as long as their cause lasts. */
function withoutOwnTaints(object: KubeObject): KubeObject {
  if (!isKind(object, 'Node')) return object;
  const { taints = [], ...spec } = (object as NodeObject).spec ?? {};
  const others = (taints as { key?: string }[]).filter(({ key }) => !key?.startsWith('node.kubernetes.io/'));
  return { ...object, spec: { ...spec, ...(others.length > 0 && { taints: others }) } };
}

/** How the cluster now differs from these objects. */
export async function changesSince(environment: Environment, earlier: KubeObject[]): Promise<Change[]> {
  const now = await readObjects(environment);
  const changes = versionsOf(earlier.map(withoutOwnTaints), now.map(withoutOwnTaints)).filter(
    ({ before, after }) => !isDeepStrictEqual(before, after),
  );
  return Promise.all(
    changes.map(async (change) => ({ ...change, isRecreated: await isImmutable(environment.kube, change) })),
  );
}

function isImmutable(kube: Kube, { object, before, after }: Versions): Promise<boolean> | false {
  if (!before || !after) return false;
  const { name, namespace = '' } = object.metadata;
  return kube
    .in(namespace)
    .dryRunPatch(groupKindOf(object), name, patchBetween(after, before))
    .then(
      () => false,
      (error) => error instanceof ApiError && error.code === 422 && !error.message.includes('denied'),
    );
}

export const reversed = (changes: Change[]): Change[] =>
  changes.map((change) => ({ ...change, before: change.after, after: change.before }));

const kubectlFor = ({ metadata: { namespace } }: KubeObject): string =>
  namespace ? `kubectl -n ${quote(namespace)}` : 'kubectl';
const nameOf = (object: KubeObject): string => quote(`${groupKindOf(object).toLowerCase()}/${object.metadata.name}`);

/** Admission rules can refuse the other commands, so they are removed first and added last. Others need their namespace. */
function orderOf({ object, before, after }: Change): number {
  const limitsOthers = object.apiVersion.startsWith('admissionregistration') || isKind(object, 'ResourceQuota');
  if (limitsOthers) return before ? 0 : 3;
  return after && (isKind(object, 'Namespace') || isKind(object, 'CustomResourceDefinition')) ? 1 : 2;
}

export function commandsOf(changes: Change[]): string[] {
  return changes
    .toSorted((a, b) => orderOf(a) - orderOf(b))
    .map(({ object, before, after, isRecreated }) => {
      const kubectl = kubectlFor(object);
      if (!after) return `${kubectl} delete ${nameOf(object)} --ignore-not-found --wait=false`;
      if (before && !isRecreated)
        return `${kubectl} patch ${nameOf(object)} --type json -p ${quote(JSON.stringify(patchBetween(before, after)))}`;
      return `${kubectl} ${before ? 'replace --force' : 'apply'} -f - <<'END'\n${toYaml(after)}END`;
    });
}

/** Ends all pods of a workload before any new one starts. A rolling update would keep the old ones if the new ones fail. */
export function replacePodsCommand(workload: KubeObject): string {
  const [kubectl, pods] = [kubectlFor(workload), `pods -l ${labelSelector(podSelectorOf(workload) ?? {})}`];
  if (!isKind(workload, 'Deployment')) return `${kubectl} delete ${pods} --wait=false`;
  const scale = `${kubectl} scale ${nameOf(workload)} --replicas`;
  return lines(
    `${scale} 0`,
    `${kubectl} wait ${pods} --for delete --timeout 45s || true`,
    `${scale} ${(workload as Controller).spec.replicas ?? 1}`,
  );
}
