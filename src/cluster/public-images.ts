const publicImages = {
  node: 'docker.io/kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48',
  app: 'gcr.io/distroless/nodejs22-debian13:latest',
  toolbox: 'docker.io/nicolaka/netshoot:v0.14',
  ingress: 'docker.io/library/traefik:v3.7.1',
  /** Beside a kind node it is given the node's own kubectl. */
  terminal: 'docker.io/nicolaka/netshoot:v0.14',
  /** On a cluster that is not ours, the terminal's image must bring kubectl itself. */
  pod_terminal: 'docker.io/alpine/k8s:1.34.1',
};
export type PublicRole = keyof typeof publicImages;

export const overrideOf = (role: PublicRole): string => `FAULTDRILL_${role.toUpperCase()}_IMAGE`;
export const sourceOf = (role: PublicRole, atHand?: string): string =>
  process.env[overrideOf(role)] || atHand || publicImages[role];
