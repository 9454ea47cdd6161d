import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { ipv6OnlyBind } from './fault.ts';

export default {
  id: 'ipv6-only-bind',
  title: 'Refused, though port-forward works',
  level: 'advanced',
  minutes: 20,
  topics: ['networking', 'debugging'],
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront has been failing since the catalog was last deployed. Its pods are Ready, port-forward works, and three people have checked that every port number agrees.',
  app: shop,
  faults: [ipv6OnlyBind],
} satisfies Scenario;
