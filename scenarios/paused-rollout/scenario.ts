import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'paused-rollout',
  title: 'The fix was deployed, and nothing changed',
  level: 'beginner',
  minutes: 10,
  topics: ['releases'],
  domains: domains('releases'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has been failing since a wrong setting was deployed. A colleague deployed the correction half an hour ago, and kubectl accepted it. The errors go on.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 10 },
} satisfies Scenario;
