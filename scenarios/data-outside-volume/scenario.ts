import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'data-outside-volume',
  title: 'Only the newest orders are left',
  level: 'advanced',
  minutes: 25,
  topics: ['storage', 'postgresql'],
  domains: ['storage'],
  story: () =>
    "PAGE: The bookshop's earlier orders have been missing since the database was reconfigured this morning. Customers have placed new orders since then, and those must not be lost either. There is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'storage', position: 40 },
});
