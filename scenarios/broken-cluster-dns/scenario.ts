import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'broken-cluster-dns',
  title: 'No service can find another',
  level: 'intermediate',
  topics: ['dns', 'control-plane'],
  domains: ['network', 'cluster'],
  story: () =>
    'PAGE: The storefront cannot reach the catalog, and other teams are starting to report the same problem with their services. Every pod in the cluster is Ready.',
  app: (params) => shop(params, { replicas: 1 }),
  track: { id: 'control-plane', position: 40 },
  mystery: { pool: 'v1', layer: 160 },
  checkCause: 'dns',
});
