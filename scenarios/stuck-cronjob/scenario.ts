import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'stuck-cronjob',
  title: 'The prices are from last night',
  level: 'intermediate',
  topics: ['workloads', 'jobs'],
  domains: ['design'],
  story: () =>
    "TICKET: The bookshop's prices should be refreshed every minute, but they are nine hours old. A wrong setting in the refresh was found and corrected this morning, and that did not help. Two refreshes must never run at once.",
  track: { id: 'releases', position: 48 },
});
