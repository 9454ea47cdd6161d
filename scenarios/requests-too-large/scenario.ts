import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'requests-too-large',
  title: 'Waiting for a place on an empty node',
  level: 'beginner',
  topics: ['workloads', 'scheduling', 'resources'],
  domains: ['scheduling', 'configuration'],
  story: () =>
    'PAGE: The bookshop has been down since a change that was meant to give it a little more room. The node is Ready, and its graphs show it almost idle.',
  app: (params) => bookshop(params, { target: ['api', 'web', 'redis'] }),
  track: { id: 'first-week', position: 40 },
  mystery: { pool: 'v2', layer: 33, parts: ['admission', 'restarts'] },
  checkCause: 'not-ready',
});
