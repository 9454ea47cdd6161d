import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'stuck-cronjob',
  title: 'The prices are from last night',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'jobs'],
  domains: domains('design'),
  namespace: 'bookshop',
  story: () =>
    "TICKET: The bookshop's prices should be refreshed every minute, but they are nine hours old. A wrong setting in the refresh was found and corrected this morning, and that did not help. Two refreshes must never run at once.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 48 },
} satisfies Scenario;
