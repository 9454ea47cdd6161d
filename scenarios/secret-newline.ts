import type { Scenario } from '../src/kit/index.ts';
import { shop } from './apps/shop.ts';
import { secretNewline } from './faults/secret-newline.ts';

export default {
  id: 'secret-newline',
  title: 'The right password is refused',
  level: 'intermediate',
  minutes: 15,
  topics: ['configuration', 'security'],
  namespace: 'shop',
  story: () =>
    'PAGE: The accounts service has been turning the storefront away since the password was changed. Two people have decoded both copies, and say that they are the same.',
  app: (setting) => shop(setting, { name: 'accounts', replicas: 1 }),
  faults: [secretNewline],
} satisfies Scenario;
