import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'policy-lockout',
  title: 'You know the fix, and are not allowed to make it',
  level: 'advanced',
  topics: ['control-plane', 'security'],
  domains: ['security'],
  story: () =>
    "PAGE: The bookshop's API is failing. A colleague found a wrong setting in its Deployment, but could not change it, even as a cluster administrator. The release team's holiday rules ended last week, and they cannot be reached.",
  track: { id: 'control-plane', position: 35 },
});
