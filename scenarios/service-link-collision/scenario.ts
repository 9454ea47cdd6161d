import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'service-link-collision',
  title: 'Same image, same manifest, and now it will not start',
  level: 'advanced',
  topics: ['workloads', 'services'],
  domains: ['configuration', 'network'],
  story: () =>
    'PAGE: The catalog was restarted for routine maintenance, and it has been down since then. Its image and its manifests have not changed for a month, and they still work in every other namespace.',
  track: { id: 'workloads', position: 60 },
  mystery: { pool: 'v1', layer: 40, parts: ['variables'] },
  checkCause: 'not-ready',
});
