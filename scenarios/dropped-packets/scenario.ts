import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'dropped-packets',
  title: 'Everything is green, and everything hangs',
  level: 'advanced',
  minutes: 20,
  topics: ['networking', 'node'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'PAGE: Calls to the catalog hang until they time out. Its pod is Ready, and port-forward works. No manifest has changed, but there was a resilience exercise on this cluster yesterday.',
  app: (params) => shop(params, { replicas: 1 }),
  faults: [fault],
  background,
  track: { id: 'on-call', position: 20 },
  mystery: { pool: 'v1', layer: 130, parts: ['listener'] },
  addable: {
    title: 'Drop packets to the app on the node',
    fits: (manifests, { client }) => client !== undefined && manifests.targetServicePort().protocol !== 'UDP',
    conflictsWith: ['hidden-port'],
  },
  checkCause: 'network-path',
} satisfies Scenario;
