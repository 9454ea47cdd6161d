import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'volume-full',
  title: 'The database will not start after a quiet week',
  level: 'advanced',
  minutes: 20,
  topics: ['storage', 'postgresql'],
  domains: domains('storage'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's database crashed in the night, and does not start. The last change was a week ago, when someone looked into a slow query. Its volume cannot grow, and there is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 50 },
  checkCause: 'not-ready',
} satisfies Scenario;
