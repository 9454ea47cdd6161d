import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'broken-cluster-dns',
  title: 'No service can find another',
  level: 'intermediate',
  minutes: 15,
  topics: ['dns', 'control-plane'],
  domains: domains('network', 'cluster'),
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront cannot reach the catalog, and other teams are starting to report the same problem with their services. Every pod in the cluster is Ready.',
  app: (params) => shop(params, { replicas: 1 }),
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 40 },
  mystery: { pool: 'v1', layer: 160 },
  checkCause: 'dns',
} satisfies Scenario;
