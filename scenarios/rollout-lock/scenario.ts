import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'rollout-lock',
  title: 'The new version crashes, but only in production',
  level: 'intermediate',
  topics: ['releases', 'storage'],
  domains: ['releases', 'storage'],
  story: () =>
    "PAGE: The bookshop's API has been failing since a wrong setting was deployed. The release with the correction starts on every laptop, but here it keeps crashing. The API keeps a search index on a volume now, and the next deploy must work too.",
  track: { id: 'releases', position: 40 },
});
