import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { chart } from '../_apps/bookshop/packaging.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'helm-values-typo',
  title: 'The chart is deployed, and the setting is right there',
  level: 'intermediate',
  minutes: 15,
  topics: ['releases', 'helm'],
  domains: domains('packaging'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop has answered with errors since its first deploy with Helm. Helm reported success, and the values for production look right.',
  app: (params) => ({ ...bookshop(params, { repository: true }), packaging: chart(params) }),
  faults: [fault],
  background,
  track: { id: 'releases', position: 50 },
} satisfies Scenario;
