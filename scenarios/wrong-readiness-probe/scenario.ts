import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'wrong-readiness-probe',
  title: 'Running, but getting no traffic',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'services'],
  domains: domains('probes'),
  namespace: 'shop',
  story: () =>
    'TICKET: The reviews service was rewritten and deployed today. Its pods are Running, they have not restarted, and their logs show no errors. But the storefront cannot reach it.',
  app: (params) => shop(params, { name: 'reviews' }),
  faults: [fault],
  background,
  track: { id: 'first-week', position: 70 },
  mystery: { pool: 'v1', layer: 70, parts: ['probe'] },
  checkCause: 'not-ready',
} satisfies Scenario;
