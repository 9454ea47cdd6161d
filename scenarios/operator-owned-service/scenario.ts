import { inShop } from '../_apps/shop.ts';
import { applianceShop } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'operator-owned-service',
  title: 'The fix that will not stay fixed',
  level: 'advanced',
  topics: ['services', 'operators'],
  domains: ['security', 'network'],
  story: () =>
    'PAGE: The storefront cannot reach the new ledger. Both run vendor images, and their ports cannot be configured. A colleague fixed the problem twice last night, and both times it was soon broken again.',
  app: applianceShop,
  track: { id: 'on-call', position: 10 },
});
