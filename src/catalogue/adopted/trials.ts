// NAME/trials.json, in which `adopt` records what it has tried.
import { join } from 'node:path';
import { readRecord, writeRecord } from '../../util/stored.ts';

export interface TrialResult {
  fault: string;
  /** Such as `shop/Deployment/web` or `shop/Service/web:80`. */
  target: string;
  /** For a fault that was kept: the ids of the checks that it failed. */
  failing?: string[];
  /** For one that was left out: why. */
  reason?: string;
}

export interface Trials {
  /** A digest of all that the results depend on. */
  inputs: string;
  /** The archive of each image that comes from one, relative to the folder. */
  archives: Record<string, string>;
  results: TrialResult[];
}

export const trialsName = 'trials.json';
export const readTrials = (folder: string): Trials | undefined => readRecord(join(folder, trialsName));
export const writeTrials = (folder: string, trials: Trials): Promise<void> =>
  writeRecord(join(folder, trialsName), trials);
