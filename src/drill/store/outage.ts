// What the cluster held when the current outage was confirmed. It is kept beside the drill, and not in its log,
// because it has the values of Secrets.

import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Difference } from '../../../verifiers/guards/difference.ts';
import type { NodeFacts } from '../../cluster/baseline/node.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import type { Recording } from '../../environment/environment.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { Problem, runReset } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { Clue } from '../commands/clues.ts';
import type { DatabaseState } from '../database/facts.ts';

export interface Outage {
  /** What the general guards objected to before the player did anything. Read it with `excusedBy`. */
  differences?: Difference[];
  objects: KubeObject[];
  /** A digest of each pod and ReplicaSet of a Deployment. */
  generated?: Record<string, string>;
  /** The values that the log must not hold. Each one that is seen during the outage is added. */
  secrets: string[];
  /** By fault: what a command must print for the player to have seen it. */
  clues?: Record<string, Clue[]>;
  /** Where the audit log stood. It is set for a drill that has no log, whose `ready` event would say so. */
  recording?: Recording;
  /** By `keyOf` of its workload: what each database said while an app that `startsHealthy` was healthy. */
  databases?: Record<string, DatabaseState>;
  /** It is recorded only if a fault is on the node. */
  node?: BrokenNode;
  /** The same for the other nodes, in their order. */
  workers?: BrokenNode[];
}

export interface BrokenNode {
  facts: NodeFacts;
  /** The names of the facts that the faults changed. */
  broken: string[];
  /** The text of the files among those, by path. */
  texts: Record<string, string>;
}

const file = (directory: DrillDirectory): string => join(directory.path, 'outage.json');

export const readOutage = (directory: DrillDirectory): Outage | undefined => readRecord(file(directory));

export const isOutageWhole = (directory: DrillDirectory): boolean => Boolean(readOutage(directory)?.objects);

/** Without its record, the guards would blame the player for what the scenario itself did. */
export function requireWholeOutage(directory: DrillDirectory): void {
  if (isOutageWhole(directory)) return;
  throw new Problem(
    `The record of how the outage began, ${file(directory)}, is missing, damaged, or from another version of faultdrill.`,
    runReset,
  );
}

export const outageWrittenAt = (directory: DrillDirectory): number | undefined =>
  statSync(file(directory), { throwIfNoEntry: false })?.mtimeMs;
export const writeOutage = (directory: DrillDirectory, outage: Outage): Promise<void> =>
  writeRecord(file(directory), outage);
export const removeOutage = (directory: DrillDirectory): Promise<void> => rm(file(directory), { force: true });
