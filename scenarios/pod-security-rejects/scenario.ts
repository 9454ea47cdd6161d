import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'pod-security-rejects',
  title: 'The pods were there yesterday',
  level: 'intermediate',
  topics: ['workloads', 'security', 'admission'],
  domains: ['security'],
  story: () =>
    'PAGE: One part of the bookshop has had no pods since its old ones were evicted. Its Deployment has not changed for months. The security team sent a long mail last week.',
  app: (params) => bookshop(params, { target: ['api', 'web', 'redis'] }),
  track: { id: 'workloads', position: 100 },
  checkCause: 'no-endpoints',
});
