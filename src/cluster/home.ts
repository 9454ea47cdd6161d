import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { digest } from '../util/digest.ts';

/** Where things are kept. `state` belongs to one user; several homes can share one `cache`. */
export interface Home {
  state: string;
  cache: string;
  /** Part of the name of every cluster and cgroup made for this home, so that no other's is ever touched. */
  id: string;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const defaults = envPaths('faultdrill', { suffix: '' });
  const state = resolve(env.FAULTDRILL_HOME || defaults.data);
  return { state, cache: resolve(env.FAULTDRILL_CACHE || defaults.cache), id: digest(state).slice(0, 6) };
}

/** One of a home's drills, each with a folder and a cluster of its own. */
export interface DrillDirectory {
  home: Home;
  name: string;
  path: string;
  cluster: string;
  /** Where its logs go, if they are to count towards no one's progress. */
  history?: string;
  /** Nobody plays it from this machine, so it leaves the well-known port free, and its folder goes with its cluster. */
  unattended?: boolean;
}

export const clusterPrefix = (home: Home): string => `faultdrill-${home.id}-`;
export const drillsFolder = (home: Home): string => join(home.state, 'drills');

export function drillDirectory(home: Home, name: string): DrillDirectory {
  return { home, name, path: join(drillsFolder(home), name), cluster: clusterPrefix(home) + name };
}
