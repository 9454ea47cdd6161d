import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'quota-init-container',
  title: 'The deploy succeeded, and nothing is running',
  level: 'intermediate',
  topics: ['workloads', 'configuration'],
  domains: ['configuration', 'design'],
  story: () =>
    "PAGE: The catalog was deleted and deployed again, with a small new startup step. `kubectl apply` reported success, but the catalog has been down since then. The same manifests work on a developer's local cluster.",
  track: { id: 'workloads', position: 30 },
  mystery: { pool: 'v1', layer: 30, parts: ['admission'] },
  checkCause: 'no-endpoints',
});
