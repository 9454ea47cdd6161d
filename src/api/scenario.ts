import type { App } from './app.ts';
import type { Domains } from './domains.ts';
import type { FaultMaker } from './fault.ts';
import type { Manifests } from './manifests.ts';
import type { Program, ScenarioParams } from './params.ts';
import type { ResolvedTarget } from './target.ts';

/** The levels of difficulty, easiest first. */
export const levels = ['beginner', 'intermediate', 'advanced'] as const;

/** A story, an app, and the faults in it. It is the default export of `scenario.ts`. */
export interface Scenario {
  /** Lower-case letters, digits and hyphens. It may name the cause, because players are shown the title. */
  id: string;
  /** Names only the symptom. */
  title: string;
  /** How hard it is. */
  level: (typeof levels)[number];
  /** About how long it takes. */
  minutes: number;
  /** Words such as `dns` or `storage`. */
  topics: string[];
  /** The domains of the CKA and CKAD exams that it practises. */
  domains?: Domains;
  /** The namespace to use on kind. Manifests and commands must take the real one from the parameters. */
  namespace: string;
  /** The alert or ticket. The briefing adds the app's goal, the faults' own traffic checks and the house rules. */
  story(params: ScenarioParams): string;
  /** The healthy system. */
  app(params: ScenarioParams): App;
  /** At least one, in the order in which the player finds them. */
  faults: FaultMaker[];
  /** What else is there, so that a fault's objects and commit do not stand out. `background` fits the built-in apps. */
  background?(app: App, params: ScenarioParams): Background;
  /** How many nodes the cluster has, the control plane's included. With several, the app runs on the workers. The default is 1. */
  nodes?: number;
  /** Real programs that only a hook uses. Those that a manifest, hint or fix names are loaded anyway. */
  programs?: Program[];
  /** Your own images, to load onto the node. */
  images?: OwnImage[];
  /** The Kubernetes versions that it supports, such as `{ min: '1.34' }`, both ends included. The default is all. */
  kubernetes?: { min?: string; max?: string };
  /** The track that offers it. Lower positions are played first. */
  track?: { id: string; position: number };
  /** Lets mysteries draw the scenario's fault. The scenario must have exactly one, and it must fit the app `shop`. */
  mystery?: MysteryEntry;
  /** Lets a facilitator add the scenario's fault to another outage. The scenario must have exactly one. */
  addable?: Addable;
  /** The cause that `faultdrill check` reports for the target's Service. Leave it out if that Service is healthy. */
  checkCause?: string;
}

/** Objects and commits that have no part in the outage. */
export interface Background {
  /** Runs after the `prepareManifests` of every fault, and before any `breakManifests`. */
  prepareManifests?(manifests: Manifests): void;
  /** The commits between the first one and the faults' changes, oldest first. */
  commitsBefore?: InnocentCommit[];
  /** The commits after the faults' changes, oldest first. */
  commitsAfter?: InnocentCommit[];
}

/** A commit in the app's repository that broke nothing. */
export interface InnocentCommit {
  /** The first line of its message. */
  subject: string;
  /** Edits the manifests to what they were before the commit. It must not change a pod template. */
  revert(manifests: Manifests): void;
}

/** An image that a scenario brings. */
export interface OwnImage {
  /** As the manifests name it. */
  name: string;
  /** A file from `docker save`. Without one, the image comes from your engine, which pulls it if necessary. */
  archive?: URL | string;
}

/** How a fault takes part in mysteries. */
export interface MysteryEntry {
  /** The first pool that has the fault. A released pool cannot get new faults. */
  pool: string;
  /** A fault in a lower layer hides those in higher ones. A fault that blocks pods is low, and a wrong request is high. */
  layer: number;
  /** The parts of the app that the fault changes or depends on. Two faults that share one are never drawn together. */
  parts?: string[];
}

/**
 * How a fault is added to a running drill. It may change the target's Service and the node, and add objects such as a
 * NetworkPolicy. It may change no pod.
 */
export interface Addable {
  /** What the facilitator is offered. */
  title: string;
  /** Whether it can be added to the app, whose manifests already have their own faults. */
  fits(manifests: Manifests, target: ResolvedTarget): boolean;
  /** The ids of faults that it cannot be combined with. */
  conflictsWith?: string[];
}
