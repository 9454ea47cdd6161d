import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'secret-newline',
  title: 'The right password is refused',
  level: 'intermediate',
  minutes: 15,
  topics: ['configuration', 'security'],
  domains: domains('configuration'),
  namespace: 'shop',
  story: () =>
    'PAGE: The accounts service has rejected every call from the storefront since the password was changed. Its other clients have the new password, and they work. Two people have decoded both copies of the password, and say that they are the same.',
  app: (params) => shop(params, { name: 'accounts', replicas: 1 }),
  faults: [fault],
  background,
  track: { id: 'workloads', position: 20 },
  mystery: { pool: 'v1', layer: 180 },
} satisfies Scenario;
