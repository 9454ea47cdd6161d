import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'init-waits-forever',
  title: 'No error, no restart, and no answer',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'dns'],
  domains: domains('design', 'network'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has been down since its pods were replaced. They show no error and no restart. Last month the team gave its Services clearer names.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'workloads', position: 4 },
  checkCause: 'not-ready',
} satisfies Scenario;
