import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { serviceLinkCollision } from './fault.ts';

export default {
  id: 'service-link-collision',
  title: 'Same image, same manifest, and now it will not start',
  level: 'advanced',
  minutes: 20,
  topics: ['workloads', 'services'],
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog was restarted for routine maintenance and has not come back. Its image and its manifests have not changed in a month, and they still work in every other namespace.',
  app: shop,
  faults: [serviceLinkCollision],
} satisfies Scenario;
