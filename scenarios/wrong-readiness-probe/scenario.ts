import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'wrong-readiness-probe',
  title: 'Running, but getting no traffic',
  level: 'beginner',
  topics: ['workloads', 'services'],
  domains: ['probes'],
  story: () =>
    'TICKET: The reviews service was rewritten and deployed today. Its pods are Running, they have not restarted, and their logs show no errors. But the storefront cannot reach it.',
  app: (params) => shop(params, { name: 'reviews' }),
  track: { id: 'first-week', position: 70 },
  mystery: { pool: 'v1', layer: 70, parts: ['probe'] },
  checkCause: 'not-ready',
});
