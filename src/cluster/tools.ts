// What a supply provides to the rest of this folder.
import type { Program } from '../api/params.ts';

export const supplyNames = ['host', 'embedded'] as const;
export type SupplyName = (typeof supplyNames)[number];
export type ImageRole = 'app' | 'toolbox' | 'ingress' | Program;

export interface EngineTools {
  supply: SupplyName;
  /** The path of `docker` or `podman`. */
  engine: string;
  /** The engine's CPU architecture, as named in images: "amd64" or "arm64". */
  architecture: string;
  /** Environment variables for `engine` and `kind`. */
  env: Record<string, string>;
  /** Flags for every container that the engine creates. */
  containerFlags?: string[];
}

/** The programs that manage a cluster. They are stored with the cluster, so later commands need not search again. */
export interface Tools extends EngineTools {
  kind: string;
  kubectl: string;
}

export interface Image {
  /** The name that pods use. */
  name: string;
  /** Fetches what the image is made from, unless that is here already. */
  pull?(): Promise<void>;
  /** Writes the image as image.tar in this folder. */
  write(folder: string): Promise<void>;
  /** Writes the image into `cacheFolder` unless it is there, and returns the path of that archive. */
  archive(): Promise<string>;
  cacheFolder: string;
}
