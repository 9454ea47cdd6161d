import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'proxy-remembers-address',
  title: 'It breaks after some deploys, until a restart',
  level: 'advanced',
  minutes: 20,
  topics: ['networking', 'dns', 'nginx'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop answers 502 again, for the third time this month. It happens after the deploy tool has replaced the API's objects, which it will go on doing. This time, make it stay fixed.",
  app: (params) => bookshop(params, { target: 'web' }),
  faults: [fault],
  background,
  track: { id: 'networking', position: 130 },
} satisfies Scenario;
