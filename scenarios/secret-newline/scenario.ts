import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'secret-newline',
  title: 'The right password is refused',
  level: 'intermediate',
  topics: ['configuration', 'security'],
  domains: ['configuration'],
  story: () =>
    'PAGE: The accounts service has rejected every call from the storefront since the password was changed. Its other clients have the new password, and they work. Two people have decoded both copies of the password, and say that they are the same.',
  app: (params) => shop(params, { name: 'accounts', replicas: 1 }),
  track: { id: 'workloads', position: 20 },
  mystery: { pool: 'v1', layer: 180 },
});
