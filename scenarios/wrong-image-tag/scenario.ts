import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { releasesOf, withRegistry } from '../_apps/bookshop/registry.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'wrong-image-tag',
  title: 'The new release never starts',
  level: 'beginner',
  topics: ['workloads', 'images'],
  domains: ['releases', 'design'],
  story: () =>
    "PAGE: The newest release of the bookshop's API was deployed ten minutes ago, and no order has come in since. The build was green. The release must go out today.",
  app: (params) => withRegistry(bookshop(params), params, { running: releasesOf(params)[2] }),
  programs: ['api'],
  track: { id: 'first-week', position: 20 },
  checkCause: 'not-ready',
});
