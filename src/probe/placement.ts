// Fits a pod of ours to a namespace that we did not make: to its quotas, LimitRanges, taints and range of user ids.
import { type Kube, type KubeObject, type Labels, type Pod, type PodSpec, tolerate } from '../kube/objects.ts';
import { amountOf } from '../kube/quantity.ts';
import { restricted } from './agent.ts';

type Tolerations = NonNullable<PodSpec['tolerations']>;
export type Resources = Record<'requests' | 'limits', Labels>;

/** What a user may set, in place of what would be chosen. */
export interface Overrides {
  cpu?: string;
  memory?: string;
  runAsUser?: number;
  tolerations?: Tolerations;
  nodeSelector?: Labels;
  annotations?: Labels;
  serviceAccountName?: string;
  priorityClassName?: string;
  imagePullSecrets?: string[];
}

export interface Placement extends Omit<Overrides, 'cpu' | 'memory' | 'runAsUser'> {
  resources: Resources;
  /** The user ids to try, in order. With undefined, the cluster assigns one. */
  users: (number | undefined)[];
  affinity?: object;
}

/** In cores and bytes. Node does not start with less than `least`. */
export type Size = Record<'cpu' | 'memory', { least: number; request: number; limit: number }>;
const mebibyte = 2 ** 20;
export const probeSize: Size = {
  cpu: { least: 0.02, request: 0.025, limit: 0.5 },
  memory: { least: 48 * mebibyte, request: 64 * mebibyte, limit: 128 * mebibyte },
};

export const usualPlacement: Placement = { resources: fitResources(probeSize, [], []), users: [restricted.runAsUser] };

/** `pods` are those of the namespace. What the user may not read is left to the API server to enforce. */
export async function placementIn(
  kube: Kube,
  namespace: string,
  pods: Pod[],
  overrides?: Overrides,
  size = probeSize,
): Promise<Placement> {
  const list = async (kind: string) => (await kube.in(namespace).list(kind).catch(tolerate(403))) ?? [];
  const [quotas, ranges, own] = await Promise.all([
    list('ResourceQuota'),
    list('LimitRange'),
    kube.get('Namespace', namespace).catch(tolerate(403)),
  ]);
  const assigned = Number.parseInt(own?.metadata.annotations?.['openshift.io/sa.scc.uid-range'] ?? '', 10);
  const users = [...new Set([assigned || restricted.runAsUser, pods.map(userOf).find(Boolean), undefined])];
  const resources = fitResources(size, quotas, ranges);
  return withOverrides({ resources, users, tolerations: tolerationsOf(pods) }, overrides);
}

export function withOverrides(placement: Placement, { cpu, memory, runAsUser, ...others }: Overrides = {}): Placement {
  const [{ requests, limits }, given] = [placement.resources, { ...(cpu && { cpu }), ...(memory && { memory }) }];
  const resources = { requests: { ...requests, ...given }, limits: { ...limits, ...given } };
  return { ...placement, ...others, resources, users: runAsUser ? [runAsUser] : placement.users };
}

export const userOf = ({ spec }: Pod): number | undefined =>
  spec.containers[0]?.securityContext?.runAsUser ?? spec.securityContext?.runAsUser;

/** The cluster adds those for a node's conditions by itself. */
function tolerationsOf(pods: Pod[]): Tolerations {
  const all = pods
    .flatMap(({ spec }) => spec.tolerations ?? [])
    .filter(({ key }) => key && !key.startsWith('node.kubernetes.io/'));
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
}

/** What to try after the cluster gave this reason for not running the pod. Undefined if nothing is left. */
export function adapt(placement: Placement, reason: string, pods: Pod[]): Placement | undefined {
  const { users, tolerations = [] } = placement;
  if (/runAsUser|\buid\b|user id/i.test(reason)) {
    const allowed = Number(/ranges?:? \[?(\d+)/.exec(reason)?.[1]);
    if (allowed && allowed !== users[0]) return { ...placement, users: [allowed] };
    return users.length > 1 ? { ...placement, users: users.slice(1) } : undefined;
  }
  if (!/untolerated taint/.test(reason) || tolerations.some(({ key }) => !key)) return undefined;
  // Every taint is tolerated then, so the pod should go where the app is.
  const nodes = [...new Set(pods.flatMap(({ spec }) => spec.nodeName ?? []))].slice(0, 10);
  const preferredDuringSchedulingIgnoredDuringExecution = nodes.map((name) => ({
    weight: 100,
    preference: { matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] },
  }));
  return {
    ...placement,
    tolerations: [...tolerations, { operator: 'Exists', effect: 'NoSchedule' }],
    affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution } },
  };
}

type Limits = Partial<Record<'min' | 'max' | 'maxLimitRequestRatio', Labels>> & { type: string };
type Quota = { spec?: { scopes?: string[]; scopeSelector?: object }; status?: { hard?: Labels; used?: Labels } };

export function fitResources(size: Size, quotas: KubeObject[], ranges: KubeObject[]): Resources {
  const rules = ranges
    .flatMap(({ spec }) => (spec as { limits?: Limits[] } | undefined)?.limits ?? [])
    .filter(({ type }) => type === 'Container' || type === 'Pod');
  const applying = (quotas as Quota[]).filter(
    ({ spec }) => !spec?.scopeSelector && (spec?.scopes ?? []).every((scope) => scope.startsWith('Not')),
  );
  const free = (...keys: string[]) =>
    Math.min(
      ...applying.flatMap(({ status: { hard = {}, used = {} } = {} }) =>
        keys.flatMap((key) => (hard[key] ? amountOf(hard[key]) - amountOf(used[key] ?? 0) : [])),
      ),
    );
  const fitted = (['cpu', 'memory'] as const).map((name) => {
    const of = (bound: Exclude<keyof Limits, 'type'>) =>
      rules.flatMap((rule) => amountOf(rule[bound]?.[name] ?? '') || []);
    // The API server counts in thousandths of a core.
    const unit = name === 'cpu' ? 1000 : 1;
    const whole = (amount: number) => Math.round(amount * unit);
    const [min, max] = [whole(Math.max(0, ...of('min'))), whole(Math.min(...of('max')))];
    const ratio = Math.min(...of('maxLimitRequestRatio'));
    const { least, request: wantedRequest, limit: wantedLimit } = size[name];
    const roomToRequest = Math.max(whole(free(name, `requests.${name}`)), 1);
    const roomToLimit = Math.min(whole(free(`limits.${name}`)), Math.floor(roomToRequest * ratio));
    const limit = Math.max(min, Math.min(max, Math.max(whole(least), Math.min(whole(wantedLimit), roomToLimit))));
    const request = Math.min(
      limit,
      Math.max(min, Math.ceil(limit / ratio), Math.min(whole(wantedRequest), roomToRequest)),
    );
    const text = (amount: number) =>
      name === 'cpu' ? `${amount}m` : amount % mebibyte ? `${amount}` : `${amount / mebibyte}Mi`;
    return { name, request: text(request), limit: text(limit) };
  });
  return {
    requests: Object.fromEntries(fitted.map(({ name, request }) => [name, request])),
    limits: Object.fromEntries(fitted.map(({ name, limit }) => [name, limit])),
  };
}
