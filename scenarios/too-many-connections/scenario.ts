import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'too-many-connections',
  title: 'Customers can browse, but cannot order',
  level: 'intermediate',
  topics: ['postgresql', 'workloads'],
  domains: ['configuration'],
  story: () =>
    'PAGE: The bookshop has refused new orders since its API was scaled up for a sale. The list of orders still loads. The sale needs all three API pods.',
  track: { id: 'storage', position: 60 },
});
