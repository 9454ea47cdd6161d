import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../util/poll.ts';
import { messageOf } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { type AuditEntry, auditLength, auditSince } from '../audit.ts';
import type { Cluster } from '../cluster.ts';
import { systemObstacle } from '../health.ts';
import type { DrillDirectory } from '../home.ts';
import { clusterFolder } from '../record.ts';
import { differences, factsOf, type NodeFacts, restoreNode, snapshotNode } from './node.ts';
import { type Snapshot, snapshotObjects } from './survey.ts';
import { sweep } from './sweep.ts';

/** The cluster as it was made. */
interface Baseline {
  objects: Snapshot;
  node: NodeFacts;
  /** How much of the audit log has been accounted for. */
  audited: number;
}

const file = (directory: DrillDirectory): string => join(clusterFolder(directory), 'baseline.json');

export const hasBaseline = (directory: DrillDirectory): boolean => existsSync(file(directory));

export async function recordBaseline(cluster: Cluster): Promise<void> {
  const [objects, node] = await Promise.all([snapshotObjects(cluster.api), snapshotNode(cluster.node)]);
  await writeRecord<Baseline>(file(cluster.directory), { objects, node, audited: 0 });
}

/** Undoes all that happened since the baseline. It throws, with the reason, where it cannot be sure of having done so. */
export async function restoreBaseline(cluster: Cluster, spared: string): Promise<void> {
  const baseline = readRecord<Baseline>(file(cluster.directory));
  if (!baseline) throw new Error('The record of how it was made is damaged.');
  await cluster.api('/readyz', { seconds: 5 });

  const [audited, entries] = await Promise.all([auditLength(cluster.node), auditSince(cluster.node, baseline.audited)]);
  const changes = entries.filter(mayHaveChanged);
  const inside = changes.find(isInsideSystemPod);
  if (inside) throw new Error(`The system pod ${inside.objectRef?.name} was entered or edited.`);
  const untouched = !changes.some(({ objectRef }) => objectRef?.namespace === spared || objectRef?.name === spared);

  // Objects go first, so that no pod is left to write to the node again.
  const objects = await sweep(cluster, baseline.objects, untouched ? spared : undefined);
  const amiss = await Promise.all([
    restoreNode(cluster.node, baseline.node),
    systemObstacle(cluster.kube).catch(messageOf),
  ]);
  if (amiss.some(Boolean)) await waitFor("the cluster's own pods", () => systemObstacle(cluster.kube), 40);
  await writeRecord<Baseline>(file(cluster.directory), { ...baseline, objects, audited });
}

function mayHaveChanged({ verb, objectRef }: AuditEntry): boolean {
  return !['get', 'list', 'watch'].includes(verb) || ['exec', 'attach'].includes(objectRef?.subresource ?? '');
}

/** What is done inside a pod shows in no object, and pods that a controller owns are not in the baseline. */
function isInsideSystemPod({ verb, objectRef }: AuditEntry): boolean {
  if (objectRef?.namespace !== 'kube-system' || verb.startsWith('delete')) return false;
  return ['pods', 'replicasets'].includes(objectRef.resource ?? '') && objectRef.subresource !== 'eviction';
}

/** All that the player has changed through the API since the baseline, or undefined if the node was changed too. */
export async function changesSinceBaseline(cluster: Cluster): Promise<AuditEntry[] | undefined> {
  const baseline = readRecord<Baseline>(file(cluster.directory));
  if (!baseline) return undefined;
  const [entries, facts] = await Promise.all([auditSince(cluster.node, baseline.audited), factsOf(cluster.node)]);
  return differences(baseline.node, facts).length > 0 ? undefined : entries.filter(mayHaveChanged);
}
