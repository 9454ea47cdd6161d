import type { DesiredState } from '../../../verifiers/guards/desired.ts';
import type { App } from '../../api/app.ts';
import type { Ledger } from '../ledger/ledger.ts';

/** What the guards that start from the player's changes are given. */
export interface Judged {
  app: App;
  desired: DesiredState;
  /** Guards that ask at the same moment share one reading. */
  ledger(): Promise<Ledger>;
  /** A namespace of our own, in which admission can be asked about a pod. */
  ownNamespace: string;
}
