import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'quota-blocks-surge',
  title: 'The urgent fix has been deploying for an hour',
  level: 'intermediate',
  minutes: 15,
  topics: ['releases', 'resources'],
  domains: domains('releases', 'configuration'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has been failing since a wrong setting was deployed. The correction has been rolling out for an hour. The platform team cannot give you anything more today, and the next deploy must work too.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 30 },
} satisfies Scenario;
