// Reads what the player has done since the outage began. What was changed and changed back shows only in the requests.

import { isDeepStrictEqual } from 'node:util';
import type { AuditEntry } from '../../cluster/audit.ts';
import type { NodeCommand } from '../../cluster/node-history.ts';
import type { Environment } from '../../environment/environment.ts';
import type { Versions } from '../../kube/kinds.ts';
import { keyOf, versionsOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { pluralOf } from '../../kube/objects.ts';
import { openLog } from '../store/current.ts';
import { currentOutage } from '../store/events.ts';
import type { Outage } from '../store/outage.ts';
import { readOutage } from '../store/outage.ts';
import type { AllObjects } from './objects.ts';
import { readAllObjects } from './objects.ts';

export interface Played extends Pick<AllObjects, 'pods' | 'writtenAt'> {
  outage: Outage;
  now: KubeObject[];
  /** The objects that the player has created, changed or deleted. */
  changed: Versions[];
  /** The player's requests that succeeded. It is missing where there is no audit log. */
  requests?: AuditEntry[];
  /** The same, with those that failed. */
  audited?: AuditEntry[];
  nodeCommands: NodeCommand[];
}

export const isWrite = ({ verb, responseStatus, requestURI }: AuditEntry): boolean =>
  !['get', 'list', 'watch'].includes(verb) && (responseStatus?.code ?? 200) < 400 && !requestURI.includes('dryRun=');

/** A request with no name, such as one that deletes a collection, is about every object of its kind. */
export const isAbout = ({ kind, metadata }: KubeObject, { objectRef = {} }: AuditEntry): boolean =>
  objectRef.resource === pluralOf(kind) &&
  (objectRef.name ?? metadata.name) === metadata.name &&
  [undefined, objectRef.namespace].includes(metadata.namespace);

export async function readPlayed(environment: Environment): Promise<Played> {
  const { directory, probe } = environment;
  const outage = readOutage(directory);
  if (!outage) throw new Error('the record of how the outage began is missing');
  const since = currentOutage(openLog(directory)?.read() ?? []) ?? outage.recording;
  const [{ objects: now, pods, writtenAt, writtenByOthers }, audited, nodeCommands] = await Promise.all([
    readAllObjects(environment),
    since && since.audited !== null ? environment.readAudit(since) : undefined,
    environment.readNodeCommands(),
  ]);
  const requests = audited?.filter(({ responseStatus }) => (responseStatus?.code ?? 200) < 400);
  const writes = requests?.filter(isWrite);
  // Controllers and our own checks change objects too. The log does not have what was sent with a ServiceAccount's token.
  const isWhole = writes && !writes.some(({ objectRef }) => objectRef?.subresource === 'token');
  const isPlayers = (object: KubeObject) =>
    writes?.some((write) => isAbout(object, write)) || (!isWhole && !writtenByOthers.includes(keyOf(object)));
  const isOfProbe = ({ kind, metadata }: KubeObject) =>
    (kind === 'Namespace' ? metadata.name : metadata.namespace) === probe.namespace;
  const changed = versionsOf(outage.objects, now).filter(
    ({ object, before, after }) => !isDeepStrictEqual(before, after) && !isOfProbe(object) && isPlayers(object),
  );
  return { outage, now, pods, writtenAt, changed, requests, audited, nodeCommands };
}
