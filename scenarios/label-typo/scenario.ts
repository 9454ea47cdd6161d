import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { labelTypo } from './fault.ts';

export default {
  id: 'label-typo',
  title: 'The storefront cannot reach the catalog',
  level: 'beginner',
  minutes: 10,
  topics: ['services'],
  namespace: 'shop',
  story: () =>
    'TICKET: Since the shop was deployed to this cluster, the storefront has shown an error in place of the catalog. The deploy was green, and all pods are Running.',
  app: shop,
  faults: [labelTypo],
} satisfies Scenario;
