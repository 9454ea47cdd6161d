import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'wrong-command',
  title: 'It fails with no log at all',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'containers'],
  domains: domains('design'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop has been down since its manifests were moved over from a Docker Compose file. The images are the same as before.',
  app: (params) => bookshop(params, { target: ['api', 'web', 'redis'] }),
  faults: [fault],
  background,
  track: { id: 'workloads', position: 2 },
  mystery: { pool: 'v2', layer: 39, parts: ['restarts', 'variables', 'target port', 'probe', 'listener'] },
  checkCause: 'not-ready',
} satisfies Scenario;
