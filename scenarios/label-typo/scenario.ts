import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'label-typo',
  title: 'The storefront cannot reach the catalog',
  level: 'beginner',
  minutes: 10,
  topics: ['services'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'TICKET: Since the shop was deployed to this cluster, the storefront has shown an error instead of the catalog. The deploy succeeded, and all pods are Running.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'first-week', position: 5 },
  mystery: { pool: 'v1', layer: 80, parts: ['selector'] },
  checkCause: 'no-endpoints',
} satisfies Scenario;
