import type { Slot } from '../cluster/home.ts';
import type { Tenancy } from '../cluster/shared/record.ts';
import type { Stock } from '../cluster/supply.ts';
import type { Progress } from '../kit/progress.ts';
import type { DeskMaker } from './desk.ts';

/** Where a drill is to be set up. Its functions are called once the slot is locked. */
export interface Venue {
  slot: Slot;
  progress: Progress;
  stock(): Promise<Stock>;
  /** The Kubernetes version that was asked for, if one was. */
  kubernetes?: string;
  /** Loads the toolbox even if the scenario does not name it, for code and terminals that may use it unannounced. */
  withToolbox?: boolean;
  /** Given this, the drill gets a namespace on that cluster, and no stock is needed. */
  tenancy?(): Promise<Tenancy>;
  /** The default is a shell on this machine. */
  desk?: DeskMaker;
  /** Nobody has played here but `prove`, so a failure is the scenario's own, and no reason for a new cluster. */
  proving?: boolean;
}
