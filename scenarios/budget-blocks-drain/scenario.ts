import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'budget-blocks-drain',
  title: 'The node upgrade has hung all night',
  level: 'intermediate',
  minutes: 15,
  topics: ['node', 'releases'],
  domains: domains('scheduling', 'cluster'),
  namespace: 'bookshop',
  story: () =>
    "TICKET: The platform team must patch the workers today, one after another. Their drain has been waiting all night for a pod of the bookshop's API. They have uncordoned the node again, and ask you to make it possible. Customers must not notice.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 3 },
  nodes: 3,
} satisfies Scenario;
