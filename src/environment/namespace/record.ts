import { join } from 'node:path';
import type { ScenarioParams } from '../../api/params.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';

/** A cluster of the user's on which a person or a game day has namespaces. */
export interface SharedCluster {
  kubeconfig: string;
  context: string;
  server: string;
  /** The API server's version. */
  kubernetes?: string;
  /** A random id in the name and label of every namespace that we create, so that we never touch another. */
  owner: string;
  images: ScenarioParams['images'] & { terminal: string };
}

/** One drill's namespace on a shared cluster. */
export interface TeamNamespace extends SharedCluster {
  namespace: string;
  /** The path of kubectl, if the player's shell is on this machine. */
  kubectl?: string;
}

export const ownerLabel = 'faultdrill/owner';

/** The namespace that players cannot reach. It has the probe, the terminals and the teams' ServiceAccounts. */
export const systemNamespaceOf = ({ owner }: SharedCluster): string => `faultdrill-${owner}`;

export const teamNamespaceFile = (directory: DrillDirectory): string => join(directory.path, 'tenancy.json');

export const readTeamNamespace = (directory: DrillDirectory): TeamNamespace | undefined =>
  readRecord(teamNamespaceFile(directory));

/** This is written before the namespace is created, so that `down` can clean up after an interruption. */
export const writeTeamNamespace = (directory: DrillDirectory, teamNamespace: TeamNamespace): Promise<void> =>
  writeRecord(teamNamespaceFile(directory), teamNamespace);
