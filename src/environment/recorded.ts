import type { DrillDirectory } from '../cluster/home.ts';
import { readCluster } from '../cluster/record.ts';
import { readTeamNamespace } from './namespace/record.ts';

/** Whether the directory has a record of an environment. Unlike `openEnvironment`, this loads almost nothing. */
export const hasEnvironment = (directory: DrillDirectory): boolean =>
  Boolean(readTeamNamespace(directory) ?? readCluster(directory));
