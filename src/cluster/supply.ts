import type { Progress } from '../kit/progress.ts';
import type { Home } from './home.ts';

export const supplyNames = ['host', 'embedded'] as const;
export type SupplyName = (typeof supplyNames)[number];
export type ImageRole = 'app' | 'toolbox' | 'ingress';

/** The programs that reach a cluster. Plain data, stored with the cluster so later commands need not look again. */
export interface Tools {
  supply: SupplyName;
  /** `docker` or `podman`, as a path. */
  engine: string;
  kind: string;
  kubectl: string;
  /** What `engine` and `kind` need in their environment. */
  env: Record<string, string>;
}

export interface Image {
  /** The name that pods use. */
  name: string;
  /** Makes the image if need be, and returns the path of its archive. */
  archive(): Promise<string>;
}

/** A supply that is ready for use. */
export interface Stock {
  tools: Tools;
  nodeImage: string;
  /** The node image before `images` were unpacked into it. */
  plainNodeImage: string;
  images: Record<ImageRole, Image>;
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
  examine(home: Home): Promise<Finding[]>;
  prepare(home: Home, progress: Progress): Promise<Stock>;
}

export const ok = (what: string): Finding => ({ level: 'ok', what });
export const warning = (what: string, cure: string): Finding => ({ level: 'warning', what, cure });
export const blocker = (what: string, cure: string): Finding => ({ level: 'blocker', what, cure });
