import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'claim-pending',
  title: 'The database never started in the new cluster',
  level: 'beginner',
  topics: ['storage', 'postgresql'],
  domains: ['storage'],
  story: () =>
    'PAGE: The bookshop was moved to this cluster last night, and has been down since. The platform team says that they copied its data to a volume here, and that their part is done.',
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'storage', position: 2 },
  checkCause: 'not-ready',
});
