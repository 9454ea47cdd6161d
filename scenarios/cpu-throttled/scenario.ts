import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'cpu-throttled',
  title: 'Search times out on an idle node',
  level: 'intermediate',
  topics: ['workloads', 'resources'],
  domains: ['configuration', 'probes'],
  story: () =>
    "PAGE: The bookshop's search, at /api/search, has been timing out since last week's work on saving costs. Customers wait three seconds at most. The node is nearly idle, and no pod has restarted.",
  track: { id: 'releases', position: 47 },
});
