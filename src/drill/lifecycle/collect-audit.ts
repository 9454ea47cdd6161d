import type { AuditEntry } from '../../cluster/audit.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import type { Environment } from '../../environment/environment.ts';
import { openEnvironment } from '../../environment/open.ts';
import { openLog } from '../store/current.ts';
import { currentOutage, eventsOf } from '../store/events.ts';

/** Copies the player's API requests into the drill's log, so that the debrief has them after the cluster is gone. */
export async function collectAudit(directory: DrillDirectory, connected?: Environment): Promise<void> {
  const log = openLog(directory);
  const ready = log && currentOutage(log.read());
  if (!log || !ready) return;
  const read = async () => (await (connected ?? (await openEnvironment(directory)))?.readAudit(ready)) ?? [];
  // A dead node must not block the command that replaces it.
  const entries = await read().catch(() => []);
  const known = new Set(eventsOf(log.read(), 'api').map(({ entry }) => entry.auditID));
  const added = withoutRepeats(entries).filter(({ auditID }) => !known.has(auditID) && known.add(auditID));
  log.append(...added.map((entry) => ({ type: 'api' as const, entry: trimmed(entry) })));
}

/** `watch kubectl get` would fill the log, so the same read is kept only once in 20 s. */
function withoutRepeats(entries: AuditEntry[]): AuditEntry[] {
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
