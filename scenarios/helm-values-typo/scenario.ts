import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { chart } from '../_apps/bookshop/packaging.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'helm-values-typo',
  title: 'The chart is deployed, and the setting is right there',
  level: 'intermediate',
  topics: ['releases', 'helm'],
  domains: ['packaging'],
  story: () =>
    'PAGE: The bookshop has answered with errors since its first deploy with Helm. Helm reported success, and the values for production look right.',
  app: (params) => ({ ...bookshop(params, { repository: true }), packaging: chart(params) }),
  track: { id: 'releases', position: 50 },
});
