import type { GateResult } from './gate.ts';
import type { RestoreResult } from './restore.ts';
import type { Signal, UsualSignals } from './signals.ts';

export type Signals = UsualSignals & { check: Signal };

/** `gate` is the result of the first gate. */
export type Observation = Signals & { gate?: GateResult };

export interface GateVerdict extends GateResult {
  command: string;
  /** Null if that cannot be said. `detail` then says why. */
  noticed: boolean | null;
}

export interface FaultResult {
  id: string;
  title: string;
  /** Empty if the fault was not tried. */
  signals: Partial<Signals>;
  gates: GateVerdict[];
  /** Why the fault was not tried, or had no effect on this cluster. */
  skipped?: string;
  /** The reason, if the fault disappeared before all signals were observed. */
  lapse?: string;
}

export interface Observations {
  healthy: Observation;
  /** Only without --faults. */
  broken?: Observation;
  lapse?: string;
  faults: FaultResult[];
}

export interface BlindspotResult extends Observations {
  namespace: string;
  service: string;
  context: string;
  mode: 'shadow' | 'in-place';
  at: string;
  /** A port where nothing listens. */
  closed: number;
  /** The first gate. */
  gate: string | null;
  /** Whether every fault was noticed by a gate. Null if there was no gate, or if the run was inconclusive. */
  gateNoticed: boolean | null;
  restored: RestoreResult;
}

/** Whether any gate noticed the fault. Null if none gave a result. */
export function wasNoticed({ gates }: FaultResult): boolean | null {
  const results = gates.flatMap(({ noticed }) => noticed ?? []);
  return results.length > 0 ? results.includes(true) : null;
}

export function wereAllNoticed(faults: FaultResult[]): boolean | null {
  const results = faults.filter(({ skipped }) => !skipped).map(wasNoticed);
  return results.includes(false) ? false : results.includes(null) || results.length === 0 ? null : true;
}
