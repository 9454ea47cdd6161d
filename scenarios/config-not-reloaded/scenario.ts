import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'config-not-reloaded',
  title: 'The setting is right, and the app is wrong',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'configuration'],
  domains: domains('configuration'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop answers with errors since its stores were moved. The last on-call engineer has checked every setting twice, and says that they are all correct.',
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'workloads', position: 6 },
} satisfies Scenario;
