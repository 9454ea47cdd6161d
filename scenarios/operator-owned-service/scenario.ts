import type { Scenario } from 'faultdrill';
import { applianceShop } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'operator-owned-service',
  title: 'The fix that will not stay fixed',
  level: 'advanced',
  minutes: 20,
  topics: ['services', 'operators'],
  domains: domains('security', 'network'),
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront cannot reach the new ledger. Both run vendor images, and their ports cannot be configured. A colleague fixed the problem twice last night, and both times it was soon broken again.',
  app: applianceShop,
  faults: [fault],
  background,
  track: { id: 'on-call', position: 10 },
} satisfies Scenario;
