import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'volume-full',
  title: 'The database will not start after a quiet week',
  level: 'advanced',
  topics: ['storage', 'postgresql'],
  domains: ['storage'],
  story: () =>
    "PAGE: The bookshop's database crashed in the night, and does not start. The last change was a week ago, when someone looked into a slow query. Its volume cannot grow, and there is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'storage', position: 50 },
  checkCause: 'not-ready',
});
