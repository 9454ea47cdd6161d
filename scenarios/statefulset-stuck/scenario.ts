import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'statefulset-stuck',
  title: 'The rollback did not bring the database back',
  level: 'intermediate',
  minutes: 15,
  topics: ['storage', 'releases'],
  domains: domains('storage', 'releases'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: A bad change took the bookshop's database down. It was rolled back twenty minutes ago, and the manifest is as it was yesterday. The database is still down, and there is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 30 },
  checkCause: 'not-ready',
} satisfies Scenario;
