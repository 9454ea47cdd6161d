import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'crashing-backend',
  title: "It works for a moment, then it doesn't",
  level: 'beginner',
  minutes: 10,
  topics: ['workloads'],
  domains: domains('configuration', 'probes'),
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront shows prices only now and then. The previous on-call engineer restarted the pricing service, saw it answer, and closed the alert. The alert has fired again.',
  app: (params) => shop(params, { name: 'pricing', replicas: 1 }),
  faults: [fault],
  background,
  track: { id: 'workloads', position: 8 },
  mystery: { pool: 'v1', layer: 60, parts: ['restarts'] },
  checkCause: 'not-ready',
} satisfies Scenario;
