import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { chart } from '../_apps/bookshop/packaging.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'helm-pending-upgrade',
  title: 'The pipeline cannot deploy the fix',
  level: 'intermediate',
  topics: ['releases', 'helm'],
  domains: ['packaging', 'releases'],
  story: () =>
    "PAGE: The bookshop's API has been failing since a deploy with a wrong value was cancelled. The repository is correct, but each new deploy fails at once. The release also holds the database, and there is no backup.",
  app: (params) => ({ ...bookshop(params, { repository: true }), packaging: chart(params) }),
  track: { id: 'releases', position: 70 },
});
