import type { Scenario } from '../src/kit/index.ts';
import { shop } from './apps/shop.ts';
import { rbacWrongNamespace } from './faults/rbac-wrong-namespace.ts';

export default {
  id: 'rbac-wrong-namespace',
  title: 'Internal errors since the promotion',
  level: 'intermediate',
  minutes: 15,
  topics: ['security'],
  namespace: 'shop',
  story: () =>
    'PAGE: The offers service was promoted to this namespace today, with manifests copied from where it was tested. It is Ready, and answers every real request with an error.',
  app: (setting) => shop(setting, { name: 'offers', replicas: 1 }),
  faults: [rbacWrongNamespace],
} satisfies Scenario;
