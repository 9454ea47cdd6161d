import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'rbac-wrong-namespace',
  title: 'Internal errors since the promotion',
  level: 'intermediate',
  topics: ['security'],
  domains: ['security'],
  story: () =>
    'PAGE: The offers service was promoted to this namespace today, with manifests copied from its test environment. Its pod is Ready, but it answers every real request with an error.',
  app: (params) => shop(params, { name: 'offers', replicas: 1 }),
  track: { id: 'control-plane', position: 10 },
  mystery: { pool: 'v1', layer: 150 },
  checkCause: 'bad-response',
});
