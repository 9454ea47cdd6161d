import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { digest } from '../util/digest.ts';

/** The folders where faultdrill stores its files. `state` belongs to one user; several homes can share one `cache`. */
export interface Home {
  state: string;
  cache: string;
  /** Part of the name of this home's clusters and cgroups, so that one home never touches those of another. */
  id: string;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const defaults = envPaths('faultdrill', { suffix: '' });
  const state = resolve(env.FAULTDRILL_HOME || defaults.data);
  return { state, cache: resolve(env.FAULTDRILL_CACHE || defaults.cache), id: digest(state).slice(0, 6) };
}

/** The folder of one named drill. Each drill directory has its own cluster. */
export interface DrillDirectory {
  home: Home;
  name: string;
  path: string;
  cluster: string;
  /** A separate folder for the drill's logs. Set if they must not count towards the user's progress. */
  history?: string;
  /**
   * Set if nobody plays the drill from this machine. The cluster then leaves host port 30000 free, and the directory is
   * removed together with the cluster.
   */
  unattended?: boolean;
}

/** The folder in a drill's directory that has a player's earlier notes. It is never removed. */
export const earlierWorkspaces = 'earlier-workspaces';

export const clusterPrefix = (home: Home): string => `faultdrill-${home.id}-`;
export const drillsFolder = (home: Home): string => join(home.state, 'drills');

export function drillDirectory(home: Home, name: string): DrillDirectory {
  return { home, name, path: join(drillsFolder(home), name), cluster: clusterPrefix(home) + name };
}
