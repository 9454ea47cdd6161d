import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default {
  id: 'crashing-backend',
  title: "It works for a moment, then it doesn't",
  level: 'beginner',
  minutes: 10,
  topics: ['workloads'],
  namespace: 'shop',
  story: () =>
    'PAGE: Prices come and go on the storefront, and mostly they are gone. The last person on call restarted the pricing service, saw it answer, and closed the page. It has fired again.',
  app: (params) => shop(params, { name: 'pricing', replicas: 1 }),
  faults: [fault],
  track: { id: 'first-week', position: 30 },
  mystery: { pool: 'v1', layer: 60, parts: ['restarts'] },
  checkCause: 'not-ready',
} satisfies Scenario;
