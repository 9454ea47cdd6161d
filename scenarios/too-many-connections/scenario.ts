import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'too-many-connections',
  title: 'Customers can browse, but cannot order',
  level: 'intermediate',
  minutes: 15,
  topics: ['postgresql', 'workloads'],
  domains: domains('configuration'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop has refused new orders since its API was scaled up for a sale. The list of orders still loads. The sale needs all three API pods.',
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'storage', position: 60 },
} satisfies Scenario;
