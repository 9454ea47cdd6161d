import { attach } from '../cluster/cluster.ts';
import type { DrillDirectory } from '../cluster/home.ts';
import { readCluster } from '../cluster/record.ts';
import type { Environment } from './environment.ts';
import { kindEnvironment } from './kind/environment.ts';
import { readTeamNamespace } from './namespace/record.ts';

/** Connects to the environment that the directory's records name. Returns undefined if they name none. */
export async function openEnvironment(directory: DrillDirectory): Promise<Environment | undefined> {
  const team = readTeamNamespace(directory);
  // This import loads the client library, which is slow, and which a drill on kind does not need.
  if (team) return (await import('./namespace/environment.ts')).namespaceEnvironment(directory, team);
  const record = readCluster(directory);
  return record && kindEnvironment(await attach(directory, record));
}
