import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'cpu-throttled',
  title: 'Search times out on an idle node',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'resources'],
  domains: domains('configuration', 'probes'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's search, at /api/search, has been timing out since last week's work on saving costs. Customers wait three seconds at most. The node is nearly idle, and no pod has restarted.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 47 },
} satisfies Scenario;
