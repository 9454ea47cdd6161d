import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'nginx-config-error',
  title: 'Down since a routine restart',
  level: 'beginner',
  topics: ['workloads', 'configuration', 'nginx'],
  domains: ['configuration', 'probes'],
  story: () =>
    'PAGE: The whole bookshop refuses connections. Its pods were restarted last night for routine maintenance. Nothing has been deployed since last week.',
  app: (params) => bookshop(params, { target: 'web' }),
  track: { id: 'first-week', position: 60 },
  checkCause: 'not-ready',
});
