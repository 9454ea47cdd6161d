import type { DrillContext } from './scenario.ts';

export interface Observation {
  status: 'pass' | 'fail' | 'unknown';
  /** A symptom, never a cause. */
  evidence: string;
}

export interface Check {
  id: string;
  title: string;
  /** `traffic` is what the outage broke, `healthy` what it spared, and a `guard` enforces a house rule. */
  kind: 'traffic' | 'healthy' | 'guard';
}

/** Observes, and changes no object. One that throws counts as `unknown`. */
export interface Verifier extends Check {
  /**
   * Names a program on the path that applies changes by itself and has no status to ask, such as "the ingress
   * controller". If only such checks fail once the cause is gone, `verify` waits for that program.
   */
  waitsFor?: string;
  observe(context: DrillContext): Promise<Observation>;
}

export const pass = (evidence: string): Observation => ({ status: 'pass', evidence });
export const fail = (evidence: string): Observation => ({ status: 'fail', evidence });
export const unknown = (evidence: string): Observation => ({ status: 'unknown', evidence });
