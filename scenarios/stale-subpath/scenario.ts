import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'stale-subpath',
  title: 'It breaks every night, and a restart cures it',
  level: 'advanced',
  minutes: 20,
  topics: ['configuration', 'storage'],
  domains: domains('configuration', 'storage'),
  namespace: 'shop',
  story: () =>
    'PAGE: The shipping service is rejecting calls from the storefront, for the third night in a row. The runbook says to restart the storefront. Your team lead wants a permanent fix this time.',
  app: (params) => shop(params, { name: 'shipping', replicas: 1 }),
  faults: [fault],
  background,
  track: { id: 'workloads', position: 50 },
} satisfies Scenario;
