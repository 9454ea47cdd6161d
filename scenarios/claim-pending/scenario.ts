import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'claim-pending',
  title: 'The database never started in the new cluster',
  level: 'beginner',
  minutes: 10,
  topics: ['storage', 'postgresql'],
  domains: domains('storage'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop was moved to this cluster last night, and has been down since. The platform team says that they copied its data to a volume here, and that their part is done.',
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 2 },
  checkCause: 'not-ready',
} satisfies Scenario;
