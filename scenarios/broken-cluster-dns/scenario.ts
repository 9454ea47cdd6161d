import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { brokenClusterDns } from './fault.ts';

export default {
  id: 'broken-cluster-dns',
  title: 'No service can find another',
  level: 'intermediate',
  minutes: 15,
  topics: ['dns', 'control-plane'],
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront cannot reach the catalog, and other teams are beginning to report the same of their own services. Every pod in the cluster is Ready.',
  app: (params) => shop(params, { replicas: 1 }),
  faults: [brokenClusterDns],
} satisfies Scenario;
