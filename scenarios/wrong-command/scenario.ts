import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'wrong-command',
  title: 'It fails with no log at all',
  level: 'beginner',
  topics: ['workloads', 'containers'],
  domains: ['design'],
  story: () =>
    'PAGE: The bookshop has been down since its manifests were moved over from a Docker Compose file. The images are the same as before.',
  app: (params) => bookshop(params, { target: ['api', 'web', 'redis'] }),
  track: { id: 'workloads', position: 2 },
  mystery: { pool: 'v2', layer: 39, parts: ['restarts', 'variables', 'target port', 'probe', 'listener'] },
  checkCause: 'not-ready',
});
