import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'stale-subpath',
  title: 'It breaks every night, and a restart cures it',
  level: 'advanced',
  topics: ['configuration', 'storage'],
  domains: ['configuration', 'storage'],
  story: () =>
    'PAGE: The shipping service is rejecting calls from the storefront, for the third night in a row. The runbook says to restart the storefront. Your team lead wants a permanent fix this time.',
  app: (params) => shop(params, { name: 'shipping', replicas: 1 }),
  track: { id: 'workloads', position: 50 },
});
