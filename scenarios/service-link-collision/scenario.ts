import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'service-link-collision',
  title: 'Same image, same manifest, and now it will not start',
  level: 'advanced',
  minutes: 20,
  topics: ['workloads', 'services'],
  domains: domains('configuration', 'network'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog was restarted for routine maintenance, and it has been down since then. Its image and its manifests have not changed for a month, and they still work in every other namespace.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'workloads', position: 60 },
  mystery: { pool: 'v1', layer: 40, parts: ['variables'] },
  checkCause: 'not-ready',
} satisfies Scenario;
