import type { Ref } from '../kube/objects.ts';
import type { App, DrillContext, Verifier } from './app.ts';
import type { Manifests } from './manifests.ts';
import type { Need, ScenarioParams } from './params.ts';

/** Creates a fault for an app. If the app lacks a part that the fault needs, it says so with `requires`. */
export type FaultMaker = (app: App, params: ScenarioParams) => Fault;

/** One way to break an app. */
export interface Fault {
  /** Lower-case letters, digits and hyphens. */
  id: string;
  /** What the fault needs besides a namespace. Such a scenario is refused on a shared cluster. */
  needs?: Need[];
  /** Adds what the healthy app needs for this fault to be possible. */
  prepareManifests?(manifests: Manifests): void;
  /** Does the same for what manifests cannot do, such as a taint on a node. It runs before anything is applied. */
  prepareCluster?(context: DrillContext): Promise<void>;
  /** Breaks the manifests before they are deployed, so that no healthy pod is left serving. */
  breakManifests?(manifests: Manifests): void;
  /** For an app with `packaging`: edits the repository's files. What they render must be what `breakManifests` made. */
  breakFiles?(files: Record<string, string>): void;
  /** Records `breakManifests` as a git commit and a Deployment revision, with the healthy version before it. */
  change?: { subject: string; body?: string };
  /** Deploys with validation off, so that the API server drops a misspelt field without an error. */
  unvalidated?: boolean;
  /** Runs when everything but the workloads is applied. Wait here for an admission rule to take effect. */
  beforeWorkloads?(context: DrillContext): Promise<void>;
  /** Runs when the workloads are up, for what manifests cannot do. */
  inject?(context: DrillContext): Promise<void>;
  /**
   * Set this if `inject` stops the API server. The drill is then `broken`, and not `unknown`, while that does not answer.
   * The failing check is `api-server`. `present` must look only at the node.
   */
  stopsApiServer?: boolean;
  /** Set this if the fault stops a controller that rollouts need. While it is present, no rollout is waited for. */
  stopsRollouts?: boolean;
  /**
   * Whether the cause is still in effect. It also decides the `cause` guard: while it is true, a drill whose traffic
   * flows is a `workaround`. So it must be false after every sound fix. It chooses the next hint, and while it is true
   * `verify` does not wait for rollouts. It never earns a pass by itself.
   */
  present(context: DrillContext): Promise<boolean>;
  /** Set this if `present` can see only the symptom. `verify` then waits for rollouts even while it is true. */
  presentIsSymptom?: boolean;
  /** Returns what a correct fix must still wait for, other than a rollout. */
  pending?(context: DrillContext): Promise<Pending | undefined>;
  /** `prove` replaces the pods after a fix. This runs before that, to simulate an event such as a rebuilt node. */
  beforeNewPods?(context: DrillContext): Promise<void>;
  /** This runs when the new pods are up, to simulate an event such as the next rotation of a token. */
  afterNewPods?(context: DrillContext): Promise<void>;
  /**
   * By check id: a pattern for the evidence of its failure, or `'passes'`. A drill starts only when these are seen.
   * At least one check must fail. Ids that the app does not have are skipped.
   */
  symptoms: Record<string, RegExp | 'passes'>;
  /** Returns what a hint shows, if Kubernetes has not reported it yet. A drill starts only when this returns nothing. */
  unreported?(context: DrillContext): Promise<string | undefined>;
  /** What the player sees of this fault, such as "the pods were not Ready". Among several faults, `verify` names it so. */
  symptom?: string;
  /** What the general guards must not protect, because a sound fix has to remove or weaken it. */
  mayChange?: Protection[];
  /** Checks and guards to add to the app's. */
  checks?: Verifier[];
  /** Where to look, what the evidence means, and why it happens. The first fix is the fourth hint. */
  hints: [Hint, Hint, Hint];
  /** `prove` shows that each one is `solved`. */
  fixes: [Fix, ...Fix[]];
  /** `prove` shows that none of them is `solved`. The list may be empty. */
  shortcuts: Shortcut[];
  /** The generic shortcuts that make traffic flow here. The others must leave the drill `broken`. */
  workarounds?: ('restart' | 'undo')[];
  /** The generic shortcuts that are a sound fix here. `prove` leaves them out, so list them among the fixes. */
  fixedBy?: ('restart' | 'undo')[];
  /** For the debrief. */
  lesson: Lesson;
  /** The objects that contain the cause. The list is empty if the cause is on the node. */
  culprits: Ref[];
  /** Other objects that a sound fix may change. The name `*` means any object of that kind. */
  repairs?: Ref[];
  /** Where a request fails. */
  hop: Hop;
  /** Words that would give the cause away. No briefing, name, annotation or `verify` line may match. */
  spoilers: RegExp;
}

export const protections = ['containers', 'volumes', 'limits', 'probes', 'secrets', 'cluster'] as const;

/** Something that every drill protects. `cluster` is all that the guard `safe` judges. */
export type Protection = (typeof protections)[number];

/** The steps on a request's path, in order. */
export const hops = [
  'client',
  'dns',
  'ingress',
  'service',
  'endpoints',
  'network',
  'pod',
  'process',
  'storage',
] as const;

/** One step on a request's path. */
export type Hop = (typeof hops)[number];

/** Something that `verify` is waiting for. */
export interface Pending {
  /** Completes the sentence "Still waiting: …". */
  what: string;
  /** A command that shortens the wait. */
  nudge?: string;
}

/** One of a fault's three hints. */
export interface Hint {
  /** What the player reads. */
  text: string;
  /** Commands that change nothing. `prove` runs them during the outage. */
  run?: string;
  /** What their output must contain. */
  shows?: RegExp;
}

/** A sound way to end the outage. */
export interface Fix {
  /** Says what to do. */
  title: string;
  /** The shell commands that a person would type. */
  run: string;
  /** How it compares with the other fixes. */
  tradeoff: string;
}

/** A tempting change that must not be accepted. */
export interface Shortcut {
  /** Says what is done. */
  title: string;
  /** The shell commands that a person would type. */
  run: string;
  /** The verdict that it must get. */
  verdict: 'broken' | 'workaround';
  /** The id of the check that must fail. */
  caughtBy: string;
  /**
   * Set this if traffic must stop again when the pods are replaced and the app is deployed again. With
   * `caughtBy: 'reboot'`, the node is restarted instead.
   */
  fragile?: boolean;
}

/** What the debrief teaches. */
export interface Lesson {
  /** What was wrong. */
  cause: string;
  /** Why the usual checks did not show it. */
  blindSpot: string;
  /** How to keep it from happening again. */
  prevention: string;
  /** The address of a page in the Kubernetes documentation. */
  docs?: string;
  /** What to try next, with the commands. */
  practice?: { text: string; run: string }[];
}
