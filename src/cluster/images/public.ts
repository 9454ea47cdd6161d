import { kubectlImage, versionOf } from '../versions.ts';

const toolbox = 'docker.io/nicolaka/netshoot:v0.14';

const publicImages = {
  app: 'gcr.io/distroless/nodejs22-debian13:latest',
  toolbox,
  ingress: 'docker.io/library/traefik:v3.7.1',
  editor: 'docker.io/library/busybox:1.37.0-musl',
  /** On a kind cluster, the terminal gets its kubectl from the node. */
  terminal: toolbox,
  pod_terminal: kubectlImage,
};
export type PublicRole = keyof typeof publicImages;

/** Estimates in megabytes, for the disk check and for the progress message of a pull. */
export const imageSizes = {
  node: { download: 400, unpacked: 1100 },
  app: { download: 55, unpacked: 150 },
  toolbox: { download: 200, unpacked: 600 },
  ingress: { download: 55, unpacked: 200 },
  editor: { download: 1, unpacked: 2 },
  terminal: { download: 200, unpacked: 600 },
};
export type PulledRole = keyof typeof imageSizes;

export const overrideVariable = (role: PublicRole | 'node'): string => `FAULTDRILL_${role.toUpperCase()}_IMAGE`;
export const overriddenImage = (role: PublicRole | 'node'): string | undefined =>
  process.env[overrideVariable(role)]?.trim() || undefined;

export const sourceOf = (role: PublicRole, preferred?: string): string =>
  overriddenImage(role) ?? preferred ?? publicImages[role];

export function nodeSourceOf(kubernetes?: string): string {
  const { release, nodeDigest } = versionOf(kubernetes);
  return overriddenImage('node') ?? `docker.io/kindest/node:${release}@${nodeDigest}`;
}
