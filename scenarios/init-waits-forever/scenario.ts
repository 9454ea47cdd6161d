import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'init-waits-forever',
  title: 'No error, no restart, and no answer',
  level: 'beginner',
  topics: ['workloads', 'dns'],
  domains: ['design', 'network'],
  story: () =>
    "PAGE: The bookshop's API has been down since its pods were replaced. They show no error and no restart. Last month the team gave its Services clearer names.",
  track: { id: 'workloads', position: 4 },
  checkCause: 'not-ready',
});
