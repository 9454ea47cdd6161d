import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'errors-during-rollout',
  title: 'A few errors with every deploy',
  level: 'intermediate',
  minutes: 20,
  topics: ['releases', 'probes'],
  domains: ['releases', 'probes'],
  story: () =>
    "TICKET: Each deploy of the bookshop's API costs a few customers their request, most often a shipping quote from /api/quote. Between deploys, nothing fails. The team wants to deploy during the day.",
  track: { id: 'releases', position: 20 },
});
