import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../util/poll.ts';
import { messageOf, Problem, runReset } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { type AuditEntry, type AuditMark, markAudit } from '../audit.ts';
import type { Cluster } from '../cluster.ts';
import { whySystemIsNotReady } from '../health.ts';
import type { DrillDirectory } from '../home.ts';
import { clusterFolder } from '../record.ts';
import { differences, type NodeFacts, readNodeFacts, restoreNode, snapshotNode } from './node.ts';
import { restoreObjects } from './objects.ts';
import type { Snapshot } from './snapshot.ts';

/** The state of the cluster just after it was created. */
export interface Baseline {
  objects: Snapshot;
  /** The control plane's node. */
  node: NodeFacts;
  /** The other nodes, by name. */
  workers?: Record<string, NodeFacts>;
  /** The place in the audit log at which the cluster was last as it was created. */
  mark?: AuditMark;
  /** Set once the audit log has been emptied. */
  isUnaudited?: boolean;
}

/** The facts of one node. A name that is not a worker's means the control plane's node. */
export const factsOf = ({ node, workers }: Baseline, name = ''): NodeFacts => workers?.[name] ?? node;

const file = (directory: DrillDirectory): string => join(clusterFolder(directory), 'baseline.json');

export const hasBaseline = (directory: DrillDirectory): boolean => existsSync(file(directory));

export function readBaseline(directory: DrillDirectory): Baseline {
  const baseline = readRecord<Baseline>(file(directory));
  if (!baseline)
    throw new Problem(`The record of how the cluster began, ${file(directory)}, is missing or damaged.`, runReset);
  return baseline;
}

export async function recordBaseline(cluster: Cluster, objects: Snapshot): Promise<void> {
  const [node, workers, { mark }] = await Promise.all([
    snapshotNode(cluster.node),
    Promise.all(cluster.nodes.slice(1).map(async ({ name, run }) => [name, await snapshotNode(run)])),
    markAudit(cluster),
  ]);
  await writeRecord<Baseline>(file(cluster.directory), {
    objects,
    node,
    workers: Object.fromEntries(workers),
    mark,
  });
}

export const forbidReuse = (directory: DrillDirectory): Promise<void> =>
  writeRecord<Baseline>(file(directory), { ...readBaseline(directory), isUnaudited: true });

/** Undoes every change since the baseline. Throws with the reason if a change cannot be undone reliably. */
export async function restoreBaseline(cluster: Cluster, keptNamespace: string): Promise<void> {
  const baseline = readBaseline(cluster.directory);
  if (baseline.isUnaudited) throw new Error('A duel was played on it.');
  await cluster.api('/readyz', { seconds: 5 });

  const { mark, entries } = await markAudit(cluster, baseline.mark);
  if (!entries) throw new Error('A part of its audit log is missing, so it may have changes that no object shows.');
  const changes = entries.filter(mayBeChange);
  const podChange = changes.find(changesSystemPod);
  if (podChange) throw new Error(`Someone ran a command in the system pod ${podChange.objectRef?.name}, or edited it.`);
  const canKeep = !changes.some(({ objectRef }) => [objectRef?.namespace, objectRef?.name].includes(keptNamespace));

  // Restore the objects first, so that no remaining pod can write to the node after the node is restored.
  const objects = await restoreObjects(cluster, baseline.objects, canKeep ? keptNamespace : undefined);
  const [wereRestored, notReady] = await Promise.all([
    Promise.all(cluster.nodes.map(({ name, run }) => restoreNode(run, factsOf(baseline, name)))),
    whySystemIsNotReady(cluster.kube).catch(messageOf),
  ]);
  if (wereRestored.includes(true) || notReady)
    await waitFor('the kube-system pods', () => whySystemIsNotReady(cluster.kube), 40);
  await writeRecord<Baseline>(file(cluster.directory), { ...baseline, objects, mark });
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

/** The player's changes through the API since the baseline. Returns undefined if a node was changed too, or the log is not whole. */
export async function changesSinceBaseline(cluster: Cluster): Promise<AuditEntry[] | undefined> {
  const baseline = readRecord<Baseline>(file(cluster.directory));
  if (!baseline || baseline.isUnaudited) return undefined;
  const [{ entries }, changes] = await Promise.all([
    markAudit(cluster, baseline.mark),
    Promise.all(
      cluster.nodes.map(async ({ name, run }) => differences(factsOf(baseline, name), await readNodeFacts(run))),
    ),
  ]);
  return changes.flat().length > 0 ? undefined : entries?.filter(mayBeChange);
}

/** Call this when every change so far has been undone. */
export async function forgetChanges(cluster: Cluster): Promise<void> {
  const baseline = readBaseline(cluster.directory);
  const { mark } = await markAudit(cluster, baseline.mark);
  await writeRecord<Baseline>(file(cluster.directory), { ...baseline, mark });
}
