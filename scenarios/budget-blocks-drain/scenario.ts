import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'budget-blocks-drain',
  title: 'The node upgrade has hung all night',
  level: 'intermediate',
  topics: ['node', 'releases'],
  domains: ['scheduling', 'cluster'],
  story: () =>
    "TICKET: The platform team must patch the workers today, one after another. Their drain has been waiting all night for a pod of the bookshop's API. They have uncordoned the node again, and ask you to make it possible. Customers must not notice.",
  track: { id: 'control-plane', position: 3 },
  nodes: 3,
});
