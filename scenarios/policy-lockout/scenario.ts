import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'policy-lockout',
  title: 'You know the fix, and are not allowed to make it',
  level: 'advanced',
  minutes: 20,
  topics: ['control-plane', 'security'],
  domains: domains('security'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API is failing. A colleague found a wrong setting in its Deployment, but could not change it, even as a cluster administrator. The release team's holiday rules ended last week, and they cannot be reached.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 35 },
} satisfies Scenario;
