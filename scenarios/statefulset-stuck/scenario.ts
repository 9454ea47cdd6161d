import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'statefulset-stuck',
  title: 'The rollback did not bring the database back',
  level: 'intermediate',
  topics: ['storage', 'releases'],
  domains: ['storage', 'releases'],
  story: () =>
    "PAGE: A bad change took the bookshop's database down. It was rolled back twenty minutes ago, and the manifest is as it was yesterday. The database is still down, and there is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'storage', position: 30 },
  checkCause: 'not-ready',
});
