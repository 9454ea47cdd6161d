import { join } from 'node:path';
import type { ScenarioParams } from '../../api/scenario.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';

/** What a person or an event has on a cluster that is not ours. */
export interface SharedCluster {
  kubeconfig: string;
  context: string;
  server: string;
  /** The API server's version. Records of the first release have none. */
  kubernetes?: string;
  /** In the name and the label of every namespace that is made, so that no other is ever touched. */
  owner: string;
  images: ScenarioParams['images'] & { terminal: string };
}

/** One drill's part of a lease. */
export interface TeamNamespace extends SharedCluster {
  namespace: string;
  /** Where the player's shell is on this machine: the kubectl that it uses. */
  kubectl?: string;
}

export const ownerLabel = 'faultdrill/owner';

/** The namespace for what players must not reach: the probe, the terminals and their own accounts. */
export const systemNamespaceOf = ({ owner }: SharedCluster): string => `faultdrill-${owner}`;

export const teamNamespaceFile = (directory: DrillDirectory): string => join(directory.path, 'tenancy.json');

export const readTeamNamespace = (directory: DrillDirectory): TeamNamespace | undefined =>
  readRecord(teamNamespaceFile(directory));

/** Written before anything is made, so that `down` finds even half of it. */
export const writeTeamNamespace = (directory: DrillDirectory, teamNamespace: TeamNamespace): Promise<void> =>
  writeRecord(teamNamespaceFile(directory), teamNamespace);
