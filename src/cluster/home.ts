import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { digest } from '../kit/digest.ts';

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
export interface Slot {
  home: Home;
  name: string;
  folder: string;
  cluster: string;
  /** Where its logs go, if they are to count towards no one's progress. */
  history?: string;
  /** Nobody plays it from this machine, so it leaves the well-known port free, and its folder goes with its cluster. */
  unattended?: boolean;
}

export const clusterPrefix = (home: Home): string => `faultdrill-${home.id}-`;
export const slotsFolder = (home: Home): string => join(home.state, 'drills');

export function slotOf(home: Home, name: string): Slot {
  return { home, name, folder: join(slotsFolder(home), name), cluster: clusterPrefix(home) + name };
}
