import type { Reply } from '../traffic/request.ts';

/** What the sample program's `caller` role reports when it is asked to make a call. */
export interface CallReport {
  /** How that call ended. */
  reply: Reply;
  /** How many of the pod's calls have succeeded. */
  successes: number;
  /** How many have failed. */
  failures: number;
}
