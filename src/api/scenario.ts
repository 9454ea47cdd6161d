import type { Kube, KubeObject, Ref } from '../kube/objects.ts';
import type { Reply, Request } from '../workload/traffic.ts';
import type { Manifests } from './manifests.ts';
import type { SeededRandom } from './random.ts';
import type { Verifier } from './verifier.ts';

export const levels = ['beginner', 'intermediate', 'advanced'] as const;

/** A story, an app, and the faults in it. */
export interface Scenario {
  /** Names the fault, so players are shown the title instead. */
  id: string;
  /** Names only the symptom. */
  title: string;
  level: (typeof levels)[number];
  minutes: number;
  topics: string[];
  /** The namespace it would like. Manifests and commands take the real one from the setting. */
  namespace: string;
  /** The page or ticket. The app's goal and the house rules are added to it. */
  story(params: ScenarioParams): string;
  app(params: ScenarioParams): App;
  /** In the order they are uncovered. */
  faults: FaultMaker[];
  /** Images of the author's own, to put on the node. */
  images?: OwnImage[];
  /** The Kubernetes versions that it fits, such as `{ min: '1.34' }`. Without this it fits every version. */
  kubernetes?: { min?: string; max?: string };
}

export interface OwnImage {
  /** As the manifests name it. */
  name: string;
  /** A file from `docker save`. Without one, the image is taken from the engine, which pulls it if it must. */
  archive?: URL | string;
}

/** All that is known of a drill before anything is deployed. */
export interface ScenarioParams {
  seed: number;
  draw: SeededRandom;
  namespace: string;
  /** `kubectl -n NAMESPACE`, for commands in hints and fixes. */
  kubectl: string;
  images: { app: string; toolbox: string; ingress: string };
  /** The cluster's version, such as "1.34". */
  kubernetes?: string;
  ingressClass: string;
  nodePort: number;
  /** Where a Service on `nodePort` is reached from the player's shell. */
  url: string;
  /** Where the repository goes, if the app has one. */
  workspace: string;
  /** Set where the drill has only a namespace of its cluster. No NodePort is opened there, and `entry` stands in for it. */
  shared?: { entry?: { service: string; port: number } };
}

/** Root on the node, or rights over the whole cluster. A shared cluster gives neither. */
export type Need = 'node' | 'cluster';

/** A healthy system, and the checks that define healthy. */
export interface App {
  manifests: KubeObject[];
  /** The part that faults break. */
  target: Target;
  goal: string;
  checks: Verifier[];
  /** Objects whose `team` label has this value are the player's; the rest belong to other teams, and must be kept. */
  team: string;
  /** Whether the player's objects come in a git repository, from which they are deployed. */
  repository?: boolean;
  /** What it takes beyond a namespace. */
  needs?: Need[];
  /** Runs before anything is applied. */
  prepare?(context: DrillContext): Promise<void>;
}

export interface Target {
  /** The name that the app signs its answers with, and of its workload, main container and Service. */
  name: string;
  kind: 'Deployment' | 'ReplicationController' | 'Pod';
  /** The port that the process listens on. */
  port: number;
  /** The port that the Service offers. */
  servicePort: number;
  /** The Deployment that calls the Service, for faults on the client's side. */
  client?: string;
}

/** A drill on its cluster. `kube` is in the drill's namespace. */
export interface DrillContext extends ScenarioParams {
  app: App;
  kube: Kube;
  /** Sends requests from the probe pod, all at once. */
  send(requests: Request[]): Promise<Reply[]>;
  /** Runs a shell script as root on the node, and returns what it printed. */
  node(script: string): Promise<string>;
  /** Runs commands in bash with kubectl aimed at the drill, and returns what they printed. */
  sh(commands: string): Promise<string>;
}

/** A fault that a facilitator can add to an outage that is under way. */
export interface AddableFault {
  id: string;
  title: string;
  /** The scenario with that fault in its place among the others. */
  scenario: Scenario;
}

export type FaultMaker = (app: App, params: ScenarioParams) => Fault;

/** One way to break an app. */
export interface Fault {
  id: string;
  /** What it takes beyond a namespace. */
  needs?: Need[];
  /** Adds what the healthy app needs for this fault to be possible. */
  prepareManifests?(manifests: Manifests): void;
  /** Breaks the manifests before they are deployed, so no healthy pod is ever left serving. */
  breakManifests?(manifests: Manifests): void;
  /** Tells the edit as a commit and a rollout, with the healthy version before it in both histories. */
  change?: { subject: string; body?: string };
  /** Deploys with validation off, so that a misspelt field is dropped in silence. */
  unvalidated?: boolean;
  /** Runs once all but the workloads is applied: the place to wait for an admission rule to take hold. */
  beforeWorkloads?(context: DrillContext): Promise<void>;
  /** Runs once the workloads are up, for what manifests cannot do. */
  inject?(context: DrillContext): Promise<void>;
  /** Whether the cause is still in effect. It steers hints, and it spares `verify` a wait. It never earns a pass. */
  present(context: DrillContext): Promise<boolean>;
  /** Anything that a correct fix must wait for, other than a rollout. */
  pending?(context: DrillContext): Promise<Pending | undefined>;
  /** For `prove`, which replaces the pods after a fix: what else time would bring, such as a rebuilt node. */
  beforeNewPods?(context: DrillContext): Promise<void>;
  /** The same, for what happens to running pods, such as the next rotation of a token. */
  afterNewPods?(context: DrillContext): Promise<void>;
  /** By check id: the evidence of its failure, or that it must still pass. Ids that the app lacks are skipped. */
  symptoms: Record<string, RegExp | 'passes'>;
  /** Checks beyond the app's own. */
  checks?: Verifier[];
  /** Where to look, what the evidence means, and why it happens. The first fix makes the fourth hint. */
  hints: [Hint, Hint, Hint];
  fixes: [Fix, ...Fix[]];
  shortcuts: Shortcut[];
  /** The generic shortcuts that let traffic flow here. The others must leave it `broken`. */
  workarounds?: ('restart' | 'undo')[];
  lesson: Lesson;
  /** The objects that hold the cause. */
  culprits: Ref[];
  /** Other objects that a sound fix may change. The name `*` stands for any of that kind. */
  repairs?: Ref[];
  /** Where on a request's path it breaks. */
  hop: Hop;
  /** Words that would give it away. No briefing, name, annotation or `verify` line may match. */
  spoilers: RegExp;
}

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
export type Hop = (typeof hops)[number];

export interface Pending {
  what: string;
  /** A command that hurries it along. */
  nudge?: string;
}

export interface Hint {
  text: string;
  /** Commands that only look. `prove` runs them during the outage. */
  run?: string;
  /** What their output must contain. */
  shows?: RegExp;
}

export interface Fix {
  title: string;
  /** The shell commands that a person would type. */
  run: string;
  /** How it compares with the other fixes. */
  tradeoff: string;
}

export interface Shortcut {
  title: string;
  run: string;
  verdict: 'broken' | 'workaround';
  /** The id of the check that must object. */
  caughtBy: string;
  /** Set if traffic must stop again once pods are replaced and the app is redeployed. */
  fragile?: boolean;
}

export interface Lesson {
  cause: string;
  /** Why the usual checks did not show it. */
  blindSpot: string;
  prevention: string;
  /** What to try next, with the commands. */
  practice?: { text: string; run: string }[];
}
