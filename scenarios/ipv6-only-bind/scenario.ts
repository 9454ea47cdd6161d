import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'ipv6-only-bind',
  title: 'Refused, though port-forward works',
  level: 'advanced',
  minutes: 20,
  topics: ['networking', 'debugging'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    "PAGE: The storefront has been failing since the catalog was last deployed. The catalog's pods are Ready, port-forward works, and three people have checked that all the port numbers match.",
  app: shop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 80 },
  mystery: { pool: 'v1', layer: 120, parts: ['probe', 'listener'] },
  checkCause: 'ipv6-only-bind',
} satisfies Scenario;
