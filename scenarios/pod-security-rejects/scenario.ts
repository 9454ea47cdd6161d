import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'pod-security-rejects',
  title: 'The pods were there yesterday',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'security', 'admission'],
  domains: domains('security'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: One part of the bookshop has had no pods since its old ones were evicted. Its Deployment has not changed for months. The security team sent a long mail last week.',
  app: (params) => bookshop(params, { target: ['api', 'web', 'redis'] }),
  faults: [fault],
  background,
  track: { id: 'workloads', position: 100 },
  checkCause: 'no-endpoints',
} satisfies Scenario;
