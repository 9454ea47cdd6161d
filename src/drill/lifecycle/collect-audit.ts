import { type AuditEntry, auditSince } from '../../cluster/audit.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { type Site, siteOf } from '../../environment/open.ts';
import { type Kube, pluralOf } from '../../kube/objects.ts';
import { openLog } from '../store/current.ts';
import { currentOutage, eventsOf } from '../store/events.ts';

/** Copies what the player has asked of the API server into the drill's log, where it outlives the cluster. */
export async function collectAudit(directory: DrillDirectory, open?: Site): Promise<void> {
  const log = openLog(directory);
  const ready = log && currentOutage(log.read());
  if (!log || !ready) return;
  const read = async () => {
    const { node, kube } = open ?? (await siteOf(directory));
    return ready.audited === null ? tracesSince(kube.in(ready.namespace), ready.at) : auditSince(node, ready.audited);
  };
  // A dead node must not stand in the way of the command that replaces it.
  const entries = await read().catch(() => []);
  const known = new Set(eventsOf(log.read(), 'api').map(({ entry }) => entry.auditID));
  const fresh = thinned(entries).filter(({ auditID }) => !known.has(auditID) && known.add(auditID));
  log.append(...fresh.map((entry) => ({ type: 'api' as const, entry: trimmed(entry) })));
}

/** With no audit log, all that is left of a change is the note that an object keeps of who last wrote to it. */
async function tracesSince(kube: Kube, since: string): Promise<AuditEntry[]> {
  const kinds = [
    'Service',
    'Deployment',
    'ReplicationController',
    'Pod',
    'ConfigMap',
    'Secret',
    'Ingress',
    'RoleBinding',
  ];
  return (await Promise.all(kinds.map((kind) => kube.list(kind)))).flat().flatMap(({ kind, metadata }) =>
    (metadata.managedFields ?? [])
      .filter(({ manager = '', time = '' }) => manager.startsWith('kubectl') && Date.parse(time) > Date.parse(since))
      .map(({ manager, time = '', subresource }) => ({
        auditID: `${metadata.uid} ${manager} ${time}`,
        verb: time === metadata.creationTimestamp ? 'create' : 'patch',
        requestURI: '',
        requestReceivedTimestamp: time,
        objectRef: { resource: pluralOf(kind), namespace: metadata.namespace, name: metadata.name, subresource },
      })),
  );
}

/** `watch kubectl get` would fill the log, so the same look is kept only every 20 s. */
function thinned(entries: AuditEntry[]): AuditEntry[] {
  const kept = new Map<string, number>();
  return entries.filter(({ verb, objectRef, requestReceivedTimestamp }) => {
    const [key, at] = [JSON.stringify(objectRef), Date.parse(requestReceivedTimestamp)];
    return !['get', 'list'].includes(verb) || (at - (kept.get(key) ?? 0) >= 20_000 && kept.set(key, at));
  });
}

const longestBody = 8000;

function trimmed({
  auditID,
  verb,
  requestURI,
  requestReceivedTimestamp,
  objectRef,
  responseStatus,
  requestObject,
}: AuditEntry): AuditEntry {
  const text = JSON.stringify(requestObject) ?? '';
  return {
    auditID,
    verb,
    // The query of an exec holds its command, which may hold a password.
    requestURI: requestURI.replace(/\?.*/, /[?&]dryRun=/.test(requestURI) ? '?dryRun=All' : ''),
    requestReceivedTimestamp,
    objectRef,
    responseStatus: { code: responseStatus?.code },
    requestObject: text.length > longestBody ? `${text.slice(0, longestBody)}…` : requestObject,
  };
}
