import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'volume-on-other-node',
  title: 'The database will not move to the free node',
  level: 'intermediate',
  minutes: 15,
  topics: ['node', 'storage', 'scheduling'],
  domains: domains('storage', 'scheduling'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's database has been down since last night's maintenance of the workers. That work is finished, and all the nodes are Ready. There is no backup.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 5 },
  nodes: 3,
  checkCause: 'not-ready',
} satisfies Scenario;
