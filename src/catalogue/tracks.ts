export interface Track {
  id: string;
  title: string;
  /** Scenario ids, in the order to play them. */
  steps: string[];
}

export const tracks: Track[] = [
  {
    id: 'first-week',
    title: 'First week',
    steps: [
      'label-typo',
      'wrong-readiness-probe',
      'crashing-backend',
      'dropped-labels',
      'selector-mismatch',
      'missing-named-port',
      'loopback-bind',
    ],
  },
  {
    id: 'networking',
    title: 'Services and networking',
    steps: [
      'ingress-backend-port',
      'stale-target-port',
      'hidden-port',
      'udp-as-tcp',
      'selector-too-wide',
      'headless-port',
      'srv-as-port',
      'ipv6-only-bind',
    ],
  },
  {
    id: 'workloads',
    title: 'Workloads and storage',
    steps: [
      'finished-container',
      'secret-newline',
      'quota-init-container',
      'hostpath-uid',
      'stale-subpath',
      'service-link-collision',
    ],
  },
  {
    id: 'control-plane',
    title: 'Control plane',
    steps: [
      'rbac-wrong-namespace',
      'mutating-policy',
      'dead-webhook',
      'broken-cluster-dns',
      'missing-scheduler',
      'stopped-kubelet',
    ],
  },
  { id: 'on-call', title: 'On-call', steps: ['operator-owned-service', 'dropped-packets', 'three-layers', 'mystery'] },
];
