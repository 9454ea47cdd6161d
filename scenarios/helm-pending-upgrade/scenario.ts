import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { chart } from '../_apps/bookshop/packaging.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'helm-pending-upgrade',
  title: 'The pipeline cannot deploy the fix',
  level: 'intermediate',
  minutes: 15,
  topics: ['releases', 'helm'],
  domains: domains('packaging', 'releases'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has been failing since a deploy with a wrong value was cancelled. The repository is correct, but each new deploy fails at once. The release also holds the database, and there is no backup.",
  app: (params) => ({ ...bookshop(params, { repository: true }), packaging: chart(params) }),
  faults: [fault],
  background,
  track: { id: 'releases', position: 70 },
} satisfies Scenario;
