import type { Scenario } from 'faultdrill';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { withSharedCache } from './app.ts';
import { fault } from './fault.ts';

export default {
  id: 'short-name',
  title: 'The cache was moved, and the API cannot find it',
  level: 'beginner',
  minutes: 10,
  topics: ['networking', 'dns'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop has been failing since the platform team took over its Redis last night. They say that it is up, that its Service has the same name as before, and that it will stay where it is now.',
  app: withSharedCache,
  faults: [fault],
  background,
  track: { id: 'networking', position: 8 },
} satisfies Scenario;
