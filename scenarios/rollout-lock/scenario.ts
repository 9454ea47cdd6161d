import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'rollout-lock',
  title: 'The new version crashes, but only in production',
  level: 'intermediate',
  minutes: 15,
  topics: ['releases', 'storage'],
  domains: domains('releases', 'storage'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has been failing since a wrong setting was deployed. The release with the correction starts on every laptop, but here it keeps crashing. The API keeps a search index on a volume now, and the next deploy must work too.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 40 },
} satisfies Scenario;
