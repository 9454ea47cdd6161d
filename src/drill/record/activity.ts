// Copies what the player did into the drill's log, so that the debrief has it after the cluster is gone.

import type { AuditEntry } from '../../cluster/audit.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import type { Environment } from '../../environment/environment.ts';
import { openEnvironment } from '../../environment/open.ts';
import { readObjects } from '../changes/objects.ts';
import type { Played } from '../changes/played.ts';
import { hiding, namedSecretsIn, secretsOf } from '../changes/secrets.ts';
import { repositoryCommands } from '../commands/reflog.ts';
import { mostCommands, takeCommands } from '../commands/spool.ts';
import { lineOf, podCommandsIn } from '../ledger/shells.ts';
import { workspaceOf } from '../shell/workspace.ts';
import type { Command } from '../store/command.ts';
import { openLog } from '../store/current.ts';
import type { DrillEvent } from '../store/events.ts';
import { currentOutage, eventsOf } from '../store/events.ts';
import { readOutage, writeOutage } from '../store/outage.ts';
import { boundedBody, type LoggedRequest, plainBody } from '../store/request.ts';

/** Logs the player's API requests and commands that are not in the log yet. `played` saves reading them again. */
export async function recordActivity(
  directory: DrillDirectory,
  connected?: Environment,
  played?: Played,
): Promise<void> {
  const log = openLog(directory);
  const ready = log && currentOutage(log.read());
  if (!log || !ready) return;
  // A dead node must not block the command that replaces it.
  const environment = connected ?? (await openEnvironment(directory).catch(() => undefined));
  if (!environment) return;
  const [entries, commands] = await Promise.all([
    played?.audited ?? environment.readAudit(ready).catch(() => []),
    played?.nodeCommands ?? environment.readNodeCommands().catch(() => []),
  ]);

  const requests = withoutRepeats(
    entries.map((entry) => ({ ...entry, requestObject: plainBody(entry.requestObject) })),
  );
  const unlogged = () => {
    const events = log.read();
    const known = new Set(eventsOf(events, 'api').map(({ entry }) => entry.auditID));
    const logged = eventsOf(events, 'node').filter(({ at }) => at >= ready.at).length;
    return [
      requests.filter(({ auditID }) => !known.has(auditID) && known.add(auditID)),
      commands.slice(logged),
    ] as const;
  };
  const typed = unloggedCommands(directory, log.read(), ready.at);
  if ([typed, ...unlogged()].every(({ length }) => length === 0)) return;
  const [requested, onNodes] = unlogged();
  const texts = [
    requested.map((entry) => [entry.requestObject, commandIn(entry)]),
    onNodes.map(({ command }) => command),
    typed.map(({ line }) => line),
  ];
  const hide = hiding(await knownSecrets(environment, texts));
  // Another command may have logged some of them in the meantime.
  const [newRequests, newCommands] = unlogged();
  log.append(
    ...typed.map((entry) => ({ type: 'command' as const, entry: { ...entry, line: hide(entry.line) } })),
    ...newRequests.map((entry) => ({ type: 'api' as const, entry: trimmed(entry, hide) })),
    ...newCommands.map((entry) => ({
      type: 'node' as const,
      entry: { ...entry, command: shortened(hide(entry.command)) },
    })),
  );
}

function unloggedCommands(directory: DrillDirectory, events: DrillEvent[], since: string): Command[] {
  const logged = eventsOf(events, 'command').map(({ entry }) => entry);
  const known = logged.filter(({ inRepository, at }) => inRepository && at > since).length;
  const all = [...takeCommands(directory), ...repositoryCommands(workspaceOf(directory), since).slice(known)];
  // A command that began in an earlier drill, such as the one that started this one, is not a part of it.
  return all.filter(({ at }) => at > since).slice(0, Math.max(0, mostCommands - logged.length));
}

const commandIn = (entry: AuditEntry): string | undefined => podCommandsIn([entry]).map(lineOf)[0];

/** Every secret that this outage has seen: in the cluster's Secrets, and by its name in these values. */
export async function knownSecrets(environment: Environment, values: unknown): Promise<string[]> {
  const live = await readObjects(environment, ['secrets']).catch(() => []);
  const outage = readOutage(environment.directory);
  const own = live.filter(({ type }) => type !== 'bootstrap.kubernetes.io/token');
  const found = [...secretsOf(own, outage?.objects ?? []), ...namedSecretsIn(values)];
  const secrets = [...new Set([...(outage?.secrets ?? []), ...found])];
  if (outage && secrets.length > outage.secrets.length)
    await writeOutage(environment.directory, { ...outage, secrets });
  return secrets;
}

/** `watch kubectl get` would fill the log, so the same list is kept only once in 20 s. */
function withoutRepeats(entries: AuditEntry[]): AuditEntry[] {
  const kept = new Map<string, number>();
  return entries.filter(({ verb, objectRef, returned, requestReceivedTimestamp }) => {
    const [key, at] = [JSON.stringify([objectRef, returned]), Date.parse(requestReceivedTimestamp)];
    // A read of one whole object may be the first step of another command, which must not hide a look that follows.
    const seconds = verb === 'get' && returned !== 'table' ? 0 : 20;
    return !['get', 'list'].includes(verb) || (at - (kept.get(key) ?? 0) >= seconds * 1000 && kept.set(key, at));
  });
}

const longestText = 8000;
const shortened = (text: string): string => (text.length > longestText ? `${text.slice(0, longestText)}…` : text);

function trimmed(entry: AuditEntry, hide: <T>(value: T) => T): LoggedRequest {
  const { auditID, verb, requestURI, requestReceivedTimestamp, objectRef, responseStatus, returned, user } = entry;
  return {
    auditID,
    verb,
    // The query of an exec holds its command, which may hold a password.
    requestURI: hide(requestURI.replace(/\?.*/, /[?&]dryRun=/.test(requestURI) ? '?dryRun=All' : '')),
    requestReceivedTimestamp,
    objectRef: objectRef && { ...objectRef, name: hide(objectRef.name) },
    responseStatus: { code: responseStatus?.code },
    // A text is shortened last, because a part of a secret would not be found.
    ...boundedBody(hide(entry.requestObject)),
    user: user && { username: user.username },
    // kubectl lists with a limit, and asks for a table unless it is told otherwise.
    returned:
      returned ??
      (objectRef?.resource === 'secrets' && verb === 'list' && /[?&]limit=/.test(requestURI) ? 'table' : undefined),
    command: shortened(hide(commandIn(entry) ?? '')) || undefined,
  };
}
