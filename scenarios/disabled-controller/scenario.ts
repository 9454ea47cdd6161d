import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'disabled-controller',
  title: 'The Deployment wants pods, and nothing happens',
  level: 'advanced',
  minutes: 20,
  topics: ['control-plane'],
  domains: domains('cluster'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog was scaled up from zero twenty minutes ago, and still has no pod. There is no error and no warning anywhere. Someone tuned the control plane yesterday, to save memory.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 55 },
  checkCause: 'no-endpoints',
} satisfies Scenario;
