import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'dead-webhook',
  title: 'The catalog did not come back',
  level: 'advanced',
  minutes: 15,
  topics: ['control-plane', 'workloads'],
  domains: domains('security'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog has been down since its pods were evicted last night. Nobody has changed the catalog. The only other recent change was the removal of some tools that the security team no longer uses.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 30 },
  mystery: { pool: 'v1', layer: 20, parts: ['admission'] },
  checkCause: 'no-endpoints',
} satisfies Scenario;
