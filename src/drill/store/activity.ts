import { type AuditEntry, playerUser } from '../../cluster/audit.ts';
import { pluralOf, type Ref } from '../../kube/objects.ts';
import { isEmpty, type LoggedRequest, plainBody } from './request.ts';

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
  /** The request's body. That of a Secret is never logged. */
  request?: unknown;
  /** The same as JSON text, which is only for the debrief's output. */
  body?: string;
  /** Set if the log has only a part of the body. */
  isPartial?: true;
  /** Set if it was sent with the node's own kubeconfig. */
  fromNode?: true;
  /** For a look: what the API server returned. */
  returned?: AuditEntry['returned'];
  /** What it ran in a pod. */
  command?: string;
}

const readOnlySubresources = ['exec', 'attach', 'portforward', 'proxy', 'ephemeralcontainers', 'token'];

export function activityOf(entry: LoggedRequest): Activity | undefined {
  const { verb, objectRef: { resource, name, namespace, subresource } = {}, requestObject, isPartial } = entry;
  if (!resource) return undefined;
  const reads =
    ['get', 'list', 'watch'].includes(verb) ||
    readOnlySubresources.includes(subresource ?? '') ||
    resource.endsWith('reviews');
  const succeeded = (entry.responseStatus?.code ?? 200) < 400;
  const effect = reads || /[?&]dryRun=/.test(entry.requestURI) ? 'look' : succeeded ? 'change' : 'attempt';
  // Skip failed reads, because kubectl requests many things that do not exist.
  if (effect === 'look' && !succeeded) return undefined;
  const request = effect === 'look' ? undefined : plainBody(requestObject);
  // `kubectl apply` sometimes sends a patch that changes nothing.
  if (effect === 'change' && verb === 'patch' && isEmpty(request) && !isPartial) return undefined;
  const body = JSON.stringify(request);
  const { requestReceivedTimestamp: at, user: { username = playerUser } = {}, returned, command } = entry;
  const fromNode = username !== playerUser || undefined;
  return {
    at,
    effect,
    verb,
    resource,
    name,
    namespace,
    subresource,
    request,
    body,
    isPartial,
    fromNode,
    returned,
    command,
  };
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
