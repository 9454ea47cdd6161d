import type { AuditEntry } from '../cluster/audit.ts';
import type { FaultRecord } from '../drill/store/events.ts';
import { pluralOf, type Ref } from '../kube/objects.ts';

/** One request of the player's, in the terms of a debrief. */
export interface Activity {
  at: string;
  /** `look` changed nothing. `attempt` is a change that the API server refused. */
  effect: 'look' | 'change' | 'attempt';
  verb: string;
  resource: string;
  name?: string;
  namespace?: string;
  subresource?: string;
  /** What was sent, as JSON text. A Secret's is never logged. */
  body?: string;
}

const probing = ['exec', 'attach', 'portforward', 'proxy', 'ephemeralcontainers', 'token'];

export function activityOf(entry: AuditEntry): Activity | undefined {
  const { verb, objectRef: { resource, name, namespace, subresource } = {}, requestObject } = entry;
  if (!resource) return undefined;
  const reads =
    ['get', 'list', 'watch'].includes(verb) || probing.includes(subresource ?? '') || resource.endsWith('reviews');
  const succeeded = (entry.responseStatus?.code ?? 200) < 400;
  const effect = reads || /[?&]dryRun=/.test(entry.requestURI) ? 'look' : succeeded ? 'change' : 'attempt';
  // kubectl asks for many things that turn out not to exist.
  if (effect === 'look' && !succeeded) return undefined;
  const body = effect === 'look' || requestObject === undefined ? undefined : bodyText(requestObject);
  // `kubectl apply` patches some objects that it has nothing to change in.
  if (effect === 'change' && verb === 'patch' && isIdle(requestObject)) return undefined;
  return { at: entry.requestReceivedTimestamp, effect, verb, resource, name, namespace, subresource, body };
}

const isBookkeeping = (key: string): boolean =>
  /\/last-applied-configuration$|^\$(setElementOrder|retainKeys)/.test(key);

const isIdle = (patch: unknown): boolean =>
  patch?.constructor === Object &&
  Object.entries(patch).every(
    ([key, value]) => isBookkeeping(key) || (Object.keys(value ?? {}).length > 0 && isIdle(value)),
  );

/** Without what kubectl adds for its own bookkeeping. */
function bodyText(body: unknown): string {
  if (typeof body === 'string') return body;
  const skip = (key: string, value: unknown) => (isBookkeeping(key) ? undefined : value);
  return JSON.stringify(body, skip).replace(/"metadata":\{"annotations":\{\}\},?/, '');
}

/** A request with no name, such as a list, reaches every object of its kind. */
export function reaches(activity: Activity, { kind, name, namespace }: Ref, drillNamespace: string): boolean {
  if (
    activity.resource !== pluralOf(kind) ||
    (activity.namespace ?? namespace ?? drillNamespace) !== (namespace ?? drillNamespace)
  )
    return false;
  if (activity.name === undefined) return activity.effect === 'look';
  return name.endsWith('*') ? activity.name.startsWith(name.slice(0, -1)) : activity.name === name;
}

/** Whether a change is to something that a sound fix of this fault may change. Deleting such a workload's pod restarts it. */
export function mends(activity: Activity, { culprits, repairs = [] }: FaultRecord, namespace: string): boolean {
  return [...culprits, ...repairs].some((ref) => {
    const restarts = activity.verb === 'delete' && ['Deployment', 'ReplicationController'].includes(ref.kind);
    return (
      reaches(activity, ref, namespace) ||
      (restarts && reaches(activity, { ...ref, kind: 'Pod', name: `${ref.name}-*` }, namespace))
    );
  });
}

/** Making a pod to look around with, and removing it again, is investigation. */
export function isScratch(activity: Activity, all: Activity[]): boolean {
  const same = ({ resource, name, namespace }: Activity) =>
    resource === 'pods' && name === activity.name && namespace === activity.namespace;
  return same(activity) && all.find((other) => other.effect === 'change' && same(other))?.verb === 'create';
}
