import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../util/poll.ts';
import { messageOf } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { type AuditEntry, auditLength, auditSince } from '../audit.ts';
import type { Cluster } from '../cluster.ts';
import { whySystemIsNotReady } from '../health.ts';
import type { DrillDirectory } from '../home.ts';
import { clusterFolder } from '../record.ts';
import { differences, type NodeFacts, readNodeFacts, restoreNode, snapshotNode } from './node.ts';
import { restoreObjects } from './objects.ts';
import { type Snapshot, snapshotObjects } from './snapshot.ts';

/** The state of the cluster just after it was created. */
export interface Baseline {
  objects: Snapshot;
  node: NodeFacts;
  /** The length of the audit log, in bytes, when the cluster was last as it was created. */
  audited: number;
}

const file = (directory: DrillDirectory): string => join(clusterFolder(directory), 'baseline.json');

export const hasBaseline = (directory: DrillDirectory): boolean => existsSync(file(directory));

export function readBaseline(directory: DrillDirectory): Baseline {
  const baseline = readRecord<Baseline>(file(directory));
  if (!baseline) throw new Error('The record of the initial cluster state is damaged.');
  return baseline;
}

export async function recordBaseline(cluster: Cluster): Promise<void> {
  const [objects, node, audited] = await Promise.all([
    snapshotObjects(cluster.api),
    snapshotNode(cluster.node),
    auditLength(cluster.node),
  ]);
  await writeRecord<Baseline>(file(cluster.directory), { objects, node, audited });
}

/** Undoes every change since the baseline. Throws with the reason if a change cannot be undone reliably. */
export async function restoreBaseline(cluster: Cluster, keptNamespace: string): Promise<void> {
  const baseline = readBaseline(cluster.directory);
  await cluster.api('/readyz', { seconds: 5 });

  const [audited, entries] = await Promise.all([auditLength(cluster.node), auditSince(cluster.node, baseline.audited)]);
  const changes = entries.filter(mayBeChange);
  const podChange = changes.find(changesSystemPod);
  if (podChange) throw new Error(`Someone ran a command in the system pod ${podChange.objectRef?.name}, or edited it.`);
  const canKeep = !changes.some(({ objectRef }) => [objectRef?.namespace, objectRef?.name].includes(keptNamespace));

  // Restore the objects first, so that no remaining pod can write to the node after the node is restored.
  const objects = await restoreObjects(cluster, baseline.objects, canKeep ? keptNamespace : undefined);
  const [nodeWasRestored, notReady] = await Promise.all([
    restoreNode(cluster.node, baseline.node),
    whySystemIsNotReady(cluster.kube).catch(messageOf),
  ]);
  if (nodeWasRestored || notReady) await waitFor('the kube-system pods', () => whySystemIsNotReady(cluster.kube), 40);
  await writeRecord<Baseline>(file(cluster.directory), { ...baseline, objects, audited });
}

function mayBeChange({ verb, objectRef }: AuditEntry): boolean {
  return !['get', 'list', 'watch'].includes(verb) || ['exec', 'attach'].includes(objectRef?.subresource ?? '');
}

/**
 * Such changes cannot be undone. No object shows what was done inside a pod, and the baseline does not include pods
 * that a controller owns.
 */
function changesSystemPod({ verb, objectRef }: AuditEntry): boolean {
  if (objectRef?.namespace !== 'kube-system' || verb.startsWith('delete')) return false;
  return ['pods', 'replicasets'].includes(objectRef.resource ?? '') && objectRef.subresource !== 'eviction';
}

/** The player's changes through the API since the baseline. Returns undefined if the node was changed too. */
export async function changesSinceBaseline(cluster: Cluster): Promise<AuditEntry[] | undefined> {
  const baseline = readRecord<Baseline>(file(cluster.directory));
  if (!baseline) return undefined;
  const [entries, facts] = await Promise.all([auditSince(cluster.node, baseline.audited), readNodeFacts(cluster.node)]);
  return differences(baseline.node, facts).length > 0 ? undefined : entries.filter(mayBeChange);
}
