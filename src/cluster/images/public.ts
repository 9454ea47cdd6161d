import { kubectlImage, versionOf } from '../versions.ts';

const toolbox = 'docker.io/nicolaka/netshoot:v0.14';

const publicImages = {
  app: 'gcr.io/distroless/nodejs22-debian13:latest',
  toolbox,
  ingress: 'docker.io/library/traefik:v3.7.1',
  api: 'docker.io/library/node:22.20.0-bookworm-slim',
  nginx: 'docker.io/library/nginx:1.28.0',
  postgres: 'docker.io/library/postgres:17.6',
  redis: 'docker.io/library/redis:8.0.3',
  registry: 'docker.io/library/registry:2.8.3',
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
  api: { download: 80, unpacked: 230 },
  nginx: { download: 75, unpacked: 195 },
  postgres: { download: 160, unpacked: 460 },
  redis: { download: 50, unpacked: 130 },
  registry: { download: 10, unpacked: 26 },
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
