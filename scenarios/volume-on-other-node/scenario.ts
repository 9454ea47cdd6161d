import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'volume-on-other-node',
  title: 'The database will not move to the free node',
  level: 'intermediate',
  topics: ['node', 'storage', 'scheduling'],
  domains: ['storage', 'scheduling'],
  story: () =>
    "PAGE: The bookshop's database has been down since last night's maintenance of the workers. That work is finished, and all the nodes are Ready. There is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'control-plane', position: 5 },
  nodes: 3,
  checkCause: 'not-ready',
});
