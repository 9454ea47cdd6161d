import { inBookshop } from '../_apps/bookshop/app.ts';
import { withSharedCache } from './app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'short-name',
  title: 'The cache was moved, and the API cannot find it',
  level: 'beginner',
  topics: ['networking', 'dns'],
  domains: ['network'],
  story: () =>
    'PAGE: The bookshop has been failing since the platform team took over its Redis last night. They say that it is up, that its Service has the same name as before, and that it will stay where it is now.',
  app: withSharedCache,
  track: { id: 'networking', position: 8 },
});
