import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'volume-released',
  title: 'The database lost its disk in a cleanup',
  level: 'intermediate',
  topics: ['storage', 'postgresql'],
  domains: ['storage'],
  story: () =>
    "PAGE: A cleanup script deleted some of the bookshop's objects by mistake. They were applied again from the same manifests, but the database has not come back. There is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'storage', position: 20 },
  checkCause: 'not-ready',
});
