import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'requests-too-large',
  title: 'Waiting for a place on an empty node',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'scheduling', 'resources'],
  domains: domains('scheduling', 'configuration'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop has been down since a change that was meant to give it a little more room. The node is Ready, and its graphs show it almost idle.',
  app: (params) => bookshop(params, { target: ['api', 'web', 'redis'] }),
  faults: [fault],
  background,
  track: { id: 'first-week', position: 40 },
  mystery: { pool: 'v2', layer: 33, parts: ['admission', 'restarts'] },
  checkCause: 'not-ready',
} satisfies Scenario;
