import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'finished-container',
  title: 'The orders service never settles',
  level: 'beginner',
  minutes: 15,
  topics: ['workloads'],
  domains: ['design', 'probes'],
  story: () =>
    'TICKET: Since its last release, the orders service is almost never reachable. Its developers say that the app is running and logs no errors. They added a database step in that release, and it must stay.',
  app: (params) => shop(params, { name: 'orders', replicas: 1 }),
  track: { id: 'workloads', position: 10 },
  mystery: { pool: 'v1', layer: 50, parts: ['restarts'] },
  checkCause: 'not-ready',
});
