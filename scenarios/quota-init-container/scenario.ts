import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'quota-init-container',
  title: 'The deploy succeeded, and nothing is running',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'configuration'],
  domains: domains('configuration', 'design'),
  namespace: 'shop',
  story: () =>
    "PAGE: The catalog was deleted and deployed again, with a small new startup step. `kubectl apply` reported success, but the catalog has been down since then. The same manifests work on a developer's local cluster.",
  app: shop,
  faults: [fault],
  background,
  track: { id: 'workloads', position: 30 },
  mystery: { pool: 'v1', layer: 30, parts: ['admission'] },
  checkCause: 'no-endpoints',
} satisfies Scenario;
