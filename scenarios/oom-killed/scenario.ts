import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'oom-killed',
  title: 'The shop fails as soon as customers come',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'resources'],
  domains: domains('configuration', 'probes'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop answers with errors. It looked healthy after last night's deploy, and began to fail when the first customers arrived.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'first-week', position: 10 },
} satisfies Scenario;
