import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'volume-released',
  title: 'The database lost its disk in a cleanup',
  level: 'intermediate',
  minutes: 15,
  topics: ['storage', 'postgresql'],
  domains: domains('storage'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: A cleanup script deleted some of the bookshop's objects by mistake. They were applied again from the same manifests, but the database has not come back. There is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 20 },
  checkCause: 'not-ready',
} satisfies Scenario;
