import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { droppedPackets } from './fault.ts';

export default {
  id: 'dropped-packets',
  title: 'Everything is green, and everything hangs',
  level: 'advanced',
  minutes: 20,
  topics: ['networking', 'node'],
  namespace: 'shop',
  story: () =>
    'PAGE: Calls to the catalog hang until they time out. Its pod is Ready and port-forward works. No manifest has changed, though there was a resilience exercise on this cluster yesterday.',
  app: (params) => shop(params, { replicas: 1 }),
  faults: [droppedPackets],
} satisfies Scenario;
