import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'missing-cni',
  title: 'New pods never leave ContainerCreating',
  level: 'advanced',
  minutes: 20,
  topics: ['node', 'networking'],
  domains: domains('cluster', 'network'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog has had no running pod since it was last deployed. Older pods are fine, and the node is Ready. Last week the platform team tried out some new software on the node, and uninstalled it again.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 66 },
  checkCause: 'not-ready',
} satisfies Scenario;
