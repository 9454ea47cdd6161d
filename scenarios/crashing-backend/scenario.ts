import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'crashing-backend',
  title: "It works for a moment, then it doesn't",
  level: 'beginner',
  topics: ['workloads'],
  domains: ['configuration', 'probes'],
  story: () =>
    'PAGE: The storefront shows prices only now and then. The previous on-call engineer restarted the pricing service, saw it answer, and closed the alert. The alert has fired again.',
  app: (params) => shop(params, { name: 'pricing', replicas: 1 }),
  track: { id: 'workloads', position: 8 },
  mystery: { pool: 'v1', layer: 60, parts: ['restarts'] },
  checkCause: 'not-ready',
});
