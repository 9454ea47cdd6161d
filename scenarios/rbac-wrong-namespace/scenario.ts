import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'rbac-wrong-namespace',
  title: 'Internal errors since the promotion',
  level: 'intermediate',
  minutes: 15,
  topics: ['security'],
  domains: domains('security'),
  namespace: 'shop',
  story: () =>
    'PAGE: The offers service was promoted to this namespace today, with manifests copied from its test environment. Its pod is Ready, but it answers every real request with an error.',
  app: (params) => shop(params, { name: 'offers', replicas: 1 }),
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 10 },
  mystery: { pool: 'v1', layer: 150 },
  checkCause: 'bad-response',
} satisfies Scenario;
