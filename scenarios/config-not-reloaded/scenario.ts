import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'config-not-reloaded',
  title: 'The setting is right, and the app is wrong',
  level: 'beginner',
  topics: ['workloads', 'configuration'],
  domains: ['configuration'],
  story: () =>
    'PAGE: The bookshop answers with errors since its stores were moved. The last on-call engineer has checked every setting twice, and says that they are all correct.',
  track: { id: 'workloads', position: 6 },
});
