import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'errors-during-rollout',
  title: 'A few errors with every deploy',
  level: 'intermediate',
  minutes: 20,
  topics: ['releases', 'probes'],
  domains: domains('releases', 'probes'),
  namespace: 'bookshop',
  story: () =>
    "TICKET: Each deploy of the bookshop's API costs a few customers their request, most often a shipping quote from /api/quote. Between deploys, nothing fails. The team wants to deploy during the day.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 20 },
} satisfies Scenario;
