import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { rbacWrongNamespace } from './fault.ts';

export default {
  id: 'rbac-wrong-namespace',
  title: 'Internal errors since the promotion',
  level: 'intermediate',
  minutes: 15,
  topics: ['security'],
  namespace: 'shop',
  story: () =>
    'PAGE: The offers service was promoted to this namespace today, with manifests copied from where it was tested. It is Ready, and answers every real request with an error.',
  app: (params) => shop(params, { name: 'offers', replicas: 1 }),
  faults: [rbacWrongNamespace],
} satisfies Scenario;
