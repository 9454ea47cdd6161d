import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'label-typo',
  title: 'The storefront cannot reach the catalog',
  level: 'beginner',
  topics: ['services'],
  domains: ['network'],
  story: () =>
    'TICKET: Since the shop was deployed to this cluster, the storefront has shown an error instead of the catalog. The deploy succeeded, and all pods are Running.',
  track: { id: 'first-week', position: 5 },
  mystery: { pool: 'v1', layer: 80, parts: ['selector'] },
  checkCause: 'no-endpoints',
});
