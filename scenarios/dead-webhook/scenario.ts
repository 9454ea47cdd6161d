import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'dead-webhook',
  title: 'The catalog did not come back',
  level: 'advanced',
  minutes: 15,
  topics: ['control-plane', 'workloads'],
  domains: ['security'],
  story: () =>
    'PAGE: The catalog has been down since its pods were evicted last night. Nobody has changed the catalog. The only other recent change was the removal of some tools that the security team no longer uses.',
  track: { id: 'control-plane', position: 30 },
  mystery: { pool: 'v1', layer: 20, parts: ['admission'] },
  checkCause: 'no-endpoints',
});
