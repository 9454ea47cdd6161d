import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'data-outside-volume',
  title: 'Only the newest orders are left',
  level: 'advanced',
  minutes: 25,
  topics: ['storage', 'postgresql'],
  domains: domains('storage'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's earlier orders have been missing since the database was reconfigured this morning. Customers have placed new orders since then, and those must not be lost either. There is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 40 },
} satisfies Scenario;
