import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'missing-config-key',
  title: 'After a tidy-up, nothing starts',
  level: 'beginner',
  topics: ['workloads', 'configuration'],
  domains: ['configuration'],
  story: () =>
    "PAGE: The bookshop's API has been down since its pods were replaced this morning. Its Deployment has not changed in weeks.",
  track: { id: 'first-week', position: 30 },
  mystery: { pool: 'v2', layer: 37, parts: ['variables'] },
  checkCause: 'not-ready',
});
