import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { without } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default {
  id: 'stopped-kubelet',
  title: 'The rollout never starts',
  level: 'advanced',
  minutes: 20,
  topics: ['node', 'control-plane'],
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog was scaled down for maintenance on the node, and back up afterwards. It has not come back. `faultdrill node` gives you a shell on the node.',
  // A node with no kubelet soon loses all its endpoints, so no path stays healthy through this outage.
  app: (params) => without(shop(params), 'storefront'),
  faults: [fault],
  track: { id: 'control-plane', position: 60 },
  checkCause: 'not-ready',
} satisfies Scenario;
