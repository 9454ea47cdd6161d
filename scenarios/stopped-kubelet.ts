import type { Scenario } from '../src/kit/index.ts';
import { shop } from './apps/shop.ts';
import { without } from './apps/variants.ts';
import { stoppedKubelet } from './faults/stopped-kubelet.ts';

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
  app: (setting) => without(shop(setting), 'storefront'),
  faults: [stoppedKubelet],
} satisfies Scenario;
