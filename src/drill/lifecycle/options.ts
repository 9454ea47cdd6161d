import type { DrillDirectory } from '../../cluster/home.ts';
import type { Artifacts } from '../../cluster/supplies/supply.ts';
import type { TeamNamespace } from '../../environment/namespace/record.ts';
import type { Progress } from '../../util/progress.ts';
import type { PlayerShellFactory } from '../shell/player-shell.ts';

/** Where a drill is to be set up. Its functions are called once the slot is locked. */
export interface DrillOptions {
  directory: DrillDirectory;
  progress: Progress;
  artifacts(): Promise<Artifacts>;
  /** The Kubernetes version that was asked for, if one was. */
  kubernetes?: string;
  /** Loads the toolbox even if the scenario does not name it, for code and terminals that may use it unannounced. */
  withToolbox?: boolean;
  /** Given this, the drill gets a namespace on that cluster, and no stock is needed. */
  teamNamespace?(): Promise<TeamNamespace>;
  /** The default is a shell on this machine. */
  shell?: PlayerShellFactory;
  /** Nobody has played here but `prove`, so a failure is the scenario's own, and no reason for a new cluster. */
  proving?: boolean;
}
