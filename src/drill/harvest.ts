import { type AuditEntry, auditSince } from '../cluster/audit.ts';
import { nodeShell } from '../cluster/cluster.ts';
import type { Slot } from '../cluster/home.ts';
import { readCluster } from '../cluster/record.ts';
import { unendedLog } from './current.ts';
import { eventsOf } from './events.ts';

/** Copies what the player has asked of the API server into the drill's log, where it outlives the cluster. */
export async function harvest(slot: Slot): Promise<void> {
  const [log, record] = [unendedLog(slot), readCluster(slot)];
  const events = log?.read() ?? [];
  const ready = events.findLast(({ type }) => type === 'ready' || type === 'reset');
  if (!log || !record || ready?.type !== 'ready') return;
  // A dead node must not stand in the way of the command that replaces it.
  const entries = await auditSince(nodeShell(slot, record.tools), ready.audited).catch(() => []);
  const known = new Set(eventsOf(events, 'api').map(({ entry }) => entry.auditID));
  const fresh = entries.filter(({ auditID }) => !known.has(auditID) && known.add(auditID));
  log.append(...fresh.map((entry) => ({ type: 'api' as const, entry: trimmed(entry) })));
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
