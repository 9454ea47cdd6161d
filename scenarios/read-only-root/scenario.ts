import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'read-only-root',
  title: 'Hardened, and then down',
  level: 'intermediate',
  minutes: 10,
  topics: ['workloads', 'security', 'nginx'],
  domains: domains('configuration', 'storage'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The whole bookshop has refused connections since its pods were hardened for an audit. The auditors will look again tomorrow.',
  app: (params) => bookshop(params, { target: 'web' }),
  faults: [fault],
  background,
  track: { id: 'workloads', position: 90 },
  checkCause: 'not-ready',
} satisfies Scenario;
