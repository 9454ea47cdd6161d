import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'paused-rollout',
  title: 'The fix was deployed, and nothing changed',
  level: 'beginner',
  topics: ['releases'],
  domains: ['releases'],
  story: () =>
    "PAGE: The bookshop's API has been failing since a wrong setting was deployed. A colleague deployed the correction half an hour ago, and kubectl accepted it. The errors go on.",
  track: { id: 'releases', position: 10 },
});
