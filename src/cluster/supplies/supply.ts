import type { Progress } from '../../util/progress.ts';
import type { Home } from '../home.ts';

export const supplyNames = ['host', 'embedded'] as const;
export type SupplyName = (typeof supplyNames)[number];
export type ImageRole = 'app' | 'toolbox' | 'ingress';

export interface EngineTools {
  supply: SupplyName;
  /** `docker` or `podman`, as a path. */
  engine: string;
  /** The engine's, as images spell it. */
  architecture: string;
  /** What `engine` and `kind` need in their environment. */
  env: Record<string, string>;
  /** What every container that the engine creates must be given. */
  containerFlags?: string[];
}

/** The programs that reach a cluster. Plain data, stored with the cluster so later commands need not look again. */
export interface Tools extends EngineTools {
  kind: string;
  kubectl: string;
}

export interface Image {
  /** The name that pods use. */
  name: string;
  /** Gets from a registry what the image is made from, unless the engine has it. */
  pull?(): Promise<void>;
  /** Writes the image as image.tar in this folder. */
  write(folder: string): Promise<void>;
  /** Writes the image into `cacheFolder` unless it is there, and returns the path of that archive. */
  archive(): Promise<string>;
  cacheFolder: string;
}

/** A supply that is ready for use. */
export interface Artifacts {
  tools: Tools;
  /** The node image's version, such as "1.34". */
  kubernetes: string;
  /** The node image before `preloaded` is unpacked into it. */
  plainNodeImage: string;
  images: Record<ImageRole, Image>;
  /** The images that every node gets. The others are loaded for the drills that use them. */
  preloaded: Image[];
  /** BusyBox, where the node image has no editor or no pager. */
  editor?: Image;
  /** What may keep a cluster from starting on this engine. */
  warnings: Finding[];
  /** For a game day's browser terminal: a shell, git and an editor. */
  terminal: Image;
  /** Set where the node's etcd is not the one that kubeadm expects. */
  etcdTag?: string;
  /** Set where the node's CoreDNS cannot read kubeadm's configuration. */
  corefile?: string;
}

/** Something `doctor` looked at. */
export interface Finding {
  level: 'ok' | 'warning' | 'blocker';
  what: string;
  cure?: string;
}

/** Where the engine, tools and images come from. Nothing outside this folder knows which is in use. */
export interface Supply {
  name: SupplyName;
  /** Makes no network request and changes nothing. */
  examine(home: Home, kubernetes?: string): Promise<Finding[]>;
  prepare(home: Home, progress: Progress, kubernetes?: string): Promise<Artifacts>;
}

export const ok = (what: string): Finding => ({ level: 'ok', what });
export const warning = (what: string, cure: string): Finding => ({ level: 'warning', what, cure });
export const blocker = (what: string, cure: string): Finding => ({ level: 'blocker', what, cure });
