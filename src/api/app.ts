// An app has checks, a check gets the drill's context, and the context has the app. So these types share a file.
import type { Kube, KubeObject, Labels } from '../kube/objects.ts';
import type { Reply, Request } from '../workload/traffic.ts';
import type { Need, ScenarioParams } from './params.ts';
import type { Target } from './target.ts';

/** A healthy system, and the checks that define healthy. */
export interface App {
  /** The objects to deploy. Leave `metadata.namespace` out, or take it from the parameters. */
  manifests: KubeObject[];
  /** The part that faults break. */
  target: Target;
  /** What the player must achieve, for the briefing. */
  goal: string;
  /** At least one must be of the kind `traffic`. */
  checks: Verifier[];
  /** Objects whose `team` label has this value are the player's. Objects of other teams must stay unchanged. */
  team: string;
  /** Whether the player's objects are deployed from a git repository. */
  repository?: boolean;
  /** Set if that repository holds a Helm chart or a kustomization, and not plain manifests. */
  packaging?: Packaging;
  /**
   * Set for a team's own manifests, as `adopt` does. Every object is then the player's, whatever its labels and its
   * namespace. The app is deployed healthy first, and the workloads that a fault changes are then created again.
   */
  adopted?: boolean;
  /** Set to give the pods no way out of the cluster, as `adopt` does. The drill then needs a kind cluster of one node. */
  isolated?: boolean;
  /** How long a healthy pod may run before it is Ready. `verify` waits at least 15 s for that. */
  startSeconds?: number;
  /** What the app needs besides a namespace. */
  needs?: Need[];
  /** Runs before anything is applied. */
  prepare?(context: DrillContext): Promise<void>;
}

/** How a tool turns the app's repository into the team's objects. The commands run at the top of the repository. */
export interface Packaging {
  /** The player's shell gets Helm only in a drill that uses it. kustomize is a part of kubectl. */
  tool: 'helm' | 'kustomize';
  /** The repository's files by path, for one version of the team's objects. `render` must give those objects back. */
  files(objects: KubeObject[]): Record<string, string>;
  /** Deploys the repository. The drill is deployed with it too. */
  deploy: string;
  /** Prints the objects that `deploy` would apply, and changes nothing. */
  render: string;
}

/** A pod that exists only to send requests, for checks of who may reach what. It never becomes Ready. */
export interface Sender {
  /** The default is the drill's namespace. */
  namespace?: string;
  /** The pod's labels. */
  labels?: Labels;
  /**
   * A network plugin may let a new pod's first packets through, whatever the policies say. With this, the pod sends the
   * requests again, for up to 5 s, until this accepts the replies.
   */
  until?(replies: Reply[]): boolean;
}

/** Gives checks and faults access to a running drill. */
export interface DrillContext extends ScenarioParams {
  /** The drill's app, without its faults. */
  app: App;
  /** The Kubernetes API, in the drill's namespace. */
  kube: Kube;
  /** Sends up to 200 requests at once from the probe pod. With `from`, it starts a pod for them, which takes seconds. */
  send(requests: Request[], from?: Sender): Promise<Reply[]>;
  /** Runs a shell script as root on a node, by default the control plane's, and returns what it printed. */
  node(script: string, name?: string): Promise<string>;
  /** Runs commands in bash, where kubectl uses the drill's cluster, and returns what they printed. */
  sh(commands: string): Promise<string>;
}

/** The result of one check. */
export interface Observation {
  /** `unknown` means that the check could not be made. */
  status: 'pass' | 'fail' | 'unknown';
  /** What was seen. It names a symptom, never a cause. */
  evidence: string;
}

/** How a check is shown in a verdict. */
export interface Check {
  /** Symptoms and shortcuts refer to the check by this. */
  id: string;
  /** Says what is true when the check passes. */
  title: string;
  /** `traffic` is a path that the outage broke, `healthy` a path that still worked, and a `guard` is a house rule. */
  kind: 'traffic' | 'healthy' | 'guard';
  /**
   * Set this on a guard whose failure does no harm, and only means that work is left. A `workaround` in which only such
   * guards fail is called a good mitigation.
   */
  mitigation?: boolean;
}

/** A check that can be run. */
export interface Verifier extends Check {
  /**
   * Names a program on the path that applies changes late and reports no status, such as "the ingress controller".
   * If only such checks fail once the cause is gone, `verify` waits up to 30 s for that program.
   */
  waitsFor?: string;
  /**
   * Set this on a check that replaces pods or drains a node. It completes the sentence "`verify` will …", which is in the
   * briefing and is printed before the check runs. Such a check runs alone, once all other traffic flows. If it is a
   * guard, it runs only when every other check has passed.
   */
  disrupts?: string;
  /** Must not change any object, unless the check `disrupts`. If it throws, the check counts as `unknown`. */
  observe(context: DrillContext): Promise<Observation>;
  /** Undoes what `observe` leaves if its process is killed. Every `verify` runs this first. */
  cleanUp?(context: DrillContext): Promise<void>;
}

/** The check passed. */
export const pass = (evidence: string): Observation => ({ status: 'pass', evidence });
/** The check failed. */
export const fail = (evidence: string): Observation => ({ status: 'fail', evidence });
/** The check could not be made. */
export const unknown = (evidence: string): Observation => ({ status: 'unknown', evidence });
