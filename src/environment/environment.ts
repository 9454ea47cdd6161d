// Where a drill runs: on a kind cluster of its own (kind/), or in one namespace of a shared cluster (namespace/).
import type { ScenarioParams } from '../api/params.ts';
import type { OwnImage } from '../api/scenario.ts';
import type { AuditEntry } from '../cluster/audit.ts';
import type { Baseline } from '../cluster/baseline/baseline.ts';
import type { DrillDirectory } from '../cluster/home.ts';
import type { NodeCommand } from '../cluster/node-history.ts';
import type { ImageRole } from '../cluster/tools.ts';
import type { Api } from '../kube/api.ts';
import type { Kube, KubeObject } from '../kube/objects.ts';
import type { AbilityId } from './abilities/ability.ts';
import type { Sandbox } from './sandbox.ts';

/** When recording began. `audited` is the position in the audit log, or null if we cannot read that log. */
export interface Recording {
  namespace: string;
  at: string;
  audited: number | null;
}

/** An environment that exists. */
export interface Environment {
  directory: DrillDirectory;
  api: Api;
  kube: Kube;
  /** The names of the nodes that the player can reach. The control plane's is first. */
  nodes: string[];
  /** Runs a shell script as root on a node, by default the control plane's. It is missing where the drill has no node. */
  node?(script: string, name?: string): Promise<string>;
  /** The cluster's state when it was new. It is missing on a shared cluster. */
  baseline?(): Baseline;
  /** Reboots a node, and returns whether the cluster came back. It is missing where the drill has no node. */
  restartNode?(name?: string): Promise<boolean>;
  /** The path of the kubectl program for this cluster. */
  kubectl: string;
  /** The port on this machine that leads to the drill's NodePort. */
  hostPort: number;
  /** Set if the drill must use this namespace, and has no rights outside it. */
  assignedNamespace?: string;
  /** Where the probe pod runs, and how long it may take to start. */
  probe: { namespace: string; startSeconds: number };
  /** Whether the toolbox image is loaded only when a kubectl command first names it. */
  loadsToolboxLate: boolean;

  /** Writes the player's kubeconfig again, whatever the last player did to it. */
  writeKubeconfig(namespace: string): Promise<void>;
  /** Writes the kubeconfigs again if their token expires soon. It is missing where they have certificates. */
  renewToken?(): Promise<void>;
  /** Empties the audit log and the nodes' histories, which a player could read. The cluster is then never reused. */
  eraseHistory?(): Promise<void>;
  /** Forgets earlier commands on the nodes. Returns the position in the audit log, or null if we cannot read that log. */
  beginRecording(): Promise<number | null>;
  /** The player's commands on the nodes since recording began. */
  readNodeCommands(): Promise<NodeCommand[]>;
  /** The player's API requests since the drill became ready. */
  readAudit(since: Recording): Promise<AuditEntry[]>;
  /** The player's API changes since the environment was clean. Returns undefined if more may have changed. */
  knownChanges(): Promise<AuditEntry[] | undefined>;
  /** Call this when the known changes have been undone. */
  forgetChanges?(): Promise<void>;
  /** False only if the node or namespace is known to be gone. One that does not answer may come back. */
  exists(): Promise<boolean>;
}

/** An environment that has nothing of an earlier drill in it. */
export interface CleanEnvironment extends Environment {
  images: ScenarioParams['images'];
  kubernetes?: string;
  loadImages(wanted: WantedImages): Promise<void>;
  /** Creates the drill's namespace, ready for these objects. */
  createNamespace(name: string, objects: KubeObject[]): Promise<void>;
}

export interface WantedImages {
  roles: ImageRole[];
  own: OwnImage[];
}

/** What a drill needs of its environment. */
export interface Needs {
  nodeCount?: number;
  /** Set if no pod may reach anything outside the cluster. */
  isolated?: boolean;
  roles?: ImageRole[];
  abilities?: AbilityId[];
}

/** Creates environments for one drill directory. The caller holds the directory's lock. */
export interface EnvironmentProvider {
  /** Whether a drill gets only a namespace. */
  readonly isShared: boolean;
  /** Checks that drills can run here, and returns the Kubernetes version. No drill is affected. */
  check(): Promise<string | undefined>;
  /** Downloads these images now, so that a later step needs no registry. */
  fetchImages(roles: ImageRole[]): Promise<void>;
  /** Fetches Helm if necessary, and gives it to the directory's drills. */
  installHelm(): Promise<void>;
  /** Does the slow part of the first start ahead of time. It removes whatever an earlier drill left. */
  warmUp(): Promise<void>;
  /** Removes the namespace of the directory's last drill, unless this provider uses the same one. */
  releasePrevious(): Promise<void>;
  /** Calls `setUp` with a clean environment. If that fails on a reused cluster, it may be called again with a new one. */
  withCleanEnvironment<T>(setUp: (environment: CleanEnvironment) => Promise<T>, needs?: Needs): Promise<T>;
  /** Where a game day's browser terminals run. */
  sandbox(): Promise<Sandbox>;
}
