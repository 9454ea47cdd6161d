import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'nginx-config-error',
  title: 'Down since a routine restart',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'configuration', 'nginx'],
  domains: domains('configuration', 'probes'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The whole bookshop refuses connections. Its pods were restarted last night for routine maintenance. Nothing has been deployed since last week.',
  app: (params) => bookshop(params, { target: 'web' }),
  faults: [fault],
  background,
  track: { id: 'first-week', position: 60 },
  checkCause: 'not-ready',
} satisfies Scenario;
