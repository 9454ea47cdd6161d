import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'slow-start-liveness',
  title: 'Restarted before it can say hello',
  level: 'intermediate',
  topics: ['workloads', 'probes'],
  domains: ['probes', 'design'],
  story: () =>
    "PAGE: The bookshop's API has not served a request since its pods were replaced. It starts fine on the developers' own machines. The shop has added many new books lately.",
  track: { id: 'workloads', position: 80 },
  checkCause: 'not-ready',
});
