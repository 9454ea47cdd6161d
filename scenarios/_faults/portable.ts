import type { App, Fault, Scenario, ScenarioParams } from 'faultdrill';

/** A fault of the library, once its mistake is given. A scenario adds an id, and whatever its story tells better. */
export type LibraryFault = Omit<Fault, 'id'>;

/** A fault that assumes nothing about an app but its manifests. `adopt` tries each one, and learns its symptoms. */
export interface PortableFault extends Pick<Scenario, 'id' | 'level' | 'topics'> {
  /** What it is tried on once each: a workload, a Service, or a port of a Service. */
  target: 'workload' | 'service' | 'port';
  /** A mystery has at most one fault in each layer of a target. */
  layer: (typeof layers)[number];
  /** Set if it affects other workloads when their pods are replaced, so that it cannot be one fault among several. */
  isAlone?: boolean;
  make(app: App, params: ScenarioParams): PortedFault;
}

/** On an app that nobody knows, the symptoms are learned, and no word can be ruled out. */
export type PortedFault = Omit<LibraryFault, 'symptoms' | 'spoilers'>;

/** A fault in an earlier layer hides those in later ones. */
export const layers = ['pod', 'selector', 'port', 'policy'] as const;
