import { type AuditEntry, playerUser } from '../cluster/audit.ts';
import { hiding, namedSecretsIn } from '../drill/changes/secrets.ts';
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
  /** Set if it was sent with the node's own kubeconfig. */
  fromNode?: true;
  /** For a look: what the API server returned, and the arguments of a `kubectl get` that printed only a part of it. */
  returned?: AuditEntry['returned'];
  printed?: string;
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
  // The first release logged bodies as they were sent.
  const hide = hiding(namedSecretsIn(requestObject));
  const body = effect === 'look' || requestObject === undefined ? undefined : bodyText(hide(requestObject));
  // `kubectl apply` sometimes sends a patch that changes nothing.
  if (effect === 'change' && verb === 'patch' && isNoOp(requestObject)) return undefined;
  const { requestReceivedTimestamp: at, user: { username = playerUser } = {}, returned, printed } = entry;
  const fromNode = username !== playerUser || undefined;
  return { at, effect, verb, resource, name, namespace, subresource, body, fromNode, returned, printed };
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

/** Deleting a pod, or `kubectl rollout restart`. */
export const isRestart = ({ effect, verb, resource, body = '' }: Activity): boolean =>
  effect === 'change' &&
  (resource === 'pods'
    ? verb.startsWith('delete')
    : /^\{"spec":\{"template":\{"metadata":\{"annotations":\{"[^"]*\/restartedAt":"[^"]*"\}+$/.test(body));
