import type { AuditEntry } from '../cluster/audit.ts';
import type { FaultRecord } from '../drill/store/events.ts';
import { pluralOf, type Ref } from '../kube/objects.ts';

/** One API request that the player made. */
export interface Activity {
  at: string;
  /** `look` is a request that changed nothing. `attempt` is a change that the API server rejected. */
  effect: 'look' | 'change' | 'attempt';
  verb: string;
  resource: string;
  name?: string;
  namespace?: string;
  subresource?: string;
  /** The request body, as JSON text. The body of a Secret is never logged. */
  body?: string;
}

const readOnlySubresources = ['exec', 'attach', 'portforward', 'proxy', 'ephemeralcontainers', 'token'];

export function activityOf(entry: AuditEntry): Activity | undefined {
  const { verb, objectRef: { resource, name, namespace, subresource } = {}, requestObject } = entry;
  if (!resource) return undefined;
  const reads =
    ['get', 'list', 'watch'].includes(verb) ||
    readOnlySubresources.includes(subresource ?? '') ||
    resource.endsWith('reviews');
  const succeeded = (entry.responseStatus?.code ?? 200) < 400;
  const effect = reads || /[?&]dryRun=/.test(entry.requestURI) ? 'look' : succeeded ? 'change' : 'attempt';
  // Skip failed reads, because kubectl requests many things that do not exist.
  if (effect === 'look' && !succeeded) return undefined;
  const body = effect === 'look' || requestObject === undefined ? undefined : bodyText(requestObject);
  // `kubectl apply` sometimes sends a patch that changes nothing.
  if (effect === 'change' && verb === 'patch' && isNoOp(requestObject)) return undefined;
  return { at: entry.requestReceivedTimestamp, effect, verb, resource, name, namespace, subresource, body };
}

const isBookkeeping = (key: string): boolean =>
  /\/last-applied-configuration$|^\$(setElementOrder|retainKeys)/.test(key);

const isNoOp = (patch: unknown): boolean =>
  patch?.constructor === Object &&
  Object.entries(patch).every(
    ([key, value]) => isBookkeeping(key) || (Object.keys(value ?? {}).length > 0 && isNoOp(value)),
  );

/** The body as JSON text, without the fields that kubectl adds for its own use. */
function bodyText(body: unknown): string {
  if (typeof body === 'string') return body;
  const skip = (key: string, value: unknown) => (isBookkeeping(key) ? undefined : value);
  return JSON.stringify(body, skip).replace(/"metadata":\{"annotations":\{\}\},?/, '');
}

/** Whether a request is about this object. A read with no name, such as a list, covers every object of its kind. */
export function targets(activity: Activity, { kind, name, namespace }: Ref, drillNamespace: string): boolean {
  if (
    activity.resource !== pluralOf(kind) ||
    (activity.namespace ?? namespace ?? drillNamespace) !== (namespace ?? drillNamespace)
  )
    return false;
  if (activity.name === undefined) return activity.effect === 'look';
  return name.endsWith('*') ? activity.name.startsWith(name.slice(0, -1)) : activity.name === name;
}

/**
 * Whether a correct fix of this fault may change this object. Deleting a pod of such a workload counts too, because
 * that restarts the workload.
 */
export function isPartOfFix(activity: Activity, { culprits, repairs = [] }: FaultRecord, namespace: string): boolean {
  return [...culprits, ...repairs].some((ref) => {
    const restarts = activity.verb === 'delete' && ['Deployment', 'ReplicationController'].includes(ref.kind);
    return (
      targets(activity, ref, namespace) ||
      (restarts && targets(activity, { ...ref, kind: 'Pod', name: `${ref.name}-*` }, namespace))
    );
  });
}

/** Creating a temporary pod and deleting it again counts as investigation, not as a change. */
export function isDebugPod(activity: Activity, all: Activity[]): boolean {
  const same = ({ resource, name, namespace }: Activity) =>
    resource === 'pods' && name === activity.name && namespace === activity.namespace;
  return same(activity) && all.find((other) => other.effect === 'change' && same(other))?.verb === 'create';
}
