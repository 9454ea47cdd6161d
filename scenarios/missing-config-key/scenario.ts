import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'missing-config-key',
  title: 'After a tidy-up, nothing starts',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'configuration'],
  domains: domains('configuration'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has been down since its pods were replaced this morning. Its Deployment has not changed in weeks.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'first-week', position: 30 },
  mystery: { pool: 'v2', layer: 37, parts: ['variables'] },
  checkCause: 'not-ready',
} satisfies Scenario;
