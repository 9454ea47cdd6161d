import type { NotRun } from '../../probe/job.ts';
import type { PlanResults, ProbePlan } from '../../workload/agent/messages.ts';
import type { Origin } from '../targets.ts';
import type { CheckConfig } from './settings.ts';
import type { NamespaceSnapshot } from './snapshot.ts';

export interface CheckOptions {
  path?: string;
  expectStatus?: number[];
  timeout?: number;
  config?: CheckConfig;
  from?: Origin;
  /** Retry for this many seconds, until no Service fails. */
  wait?: number;
  allowUnknown?: boolean;
  /** A sweep takes only the Services that have these labels, written as for kubectl. */
  selector?: string;
  /** A sweep leaves these out. Each is SERVICE, NAMESPACE or NAMESPACE/SERVICE, and may have `*` in it. */
  exclude?: string[];
}

export interface Prober {
  /**
   * Returns the results, or the reason why there are none. With `isUrgent` it does not wait long for a pod, because the
   * problem that stops the app's pods may stop the probe too.
   */
  send(plans: ProbePlan[], snapshot: NamespaceSnapshot, isUrgent: boolean): Promise<PlanResults[] | NotRun>;
}
