import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'oom-killed',
  title: 'The shop fails as soon as customers come',
  level: 'beginner',
  topics: ['workloads', 'resources'],
  domains: ['configuration', 'probes'],
  story: () =>
    "PAGE: The bookshop answers with errors. It looked healthy after last night's deploy, and began to fail when the first customers arrived.",
  track: { id: 'first-week', position: 10 },
});
