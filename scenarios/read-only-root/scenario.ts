import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'read-only-root',
  title: 'Hardened, and then down',
  level: 'intermediate',
  minutes: 10,
  topics: ['workloads', 'security', 'nginx'],
  domains: ['configuration', 'storage'],
  story: () =>
    'PAGE: The whole bookshop has refused connections since its pods were hardened for an audit. The auditors will look again tomorrow.',
  app: (params) => bookshop(params, { target: 'web' }),
  track: { id: 'workloads', position: 90 },
  checkCause: 'not-ready',
});
