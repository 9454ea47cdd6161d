import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'dns-policy',
  title: 'One app cannot find any Service',
  level: 'intermediate',
  minutes: 15,
  topics: ['networking', 'dns'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront has been unable to reach the catalog since its manifest was copied from another project. The catalog is up, and other pods can call it by name.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 85 },
  mystery: { pool: 'v2', layer: 165, parts: ['resolver'] },
} satisfies Scenario;
