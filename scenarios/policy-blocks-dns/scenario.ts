import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'policy-blocks-dns',
  title: 'The API may reach its stores, and cannot',
  level: 'intermediate',
  minutes: 15,
  topics: ['networking', 'network-policy', 'dns'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop has been failing since the API's outgoing traffic was limited to what it needs. The database and the cache are both on the list, and both are up. The limit must stay.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 120 },
} satisfies Scenario;
