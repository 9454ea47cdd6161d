import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { releasesOf, withRegistry } from '../_apps/bookshop/registry.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'pull-secret',
  title: 'The same release runs elsewhere, but not here',
  level: 'intermediate',
  topics: ['workloads', 'images', 'secrets'],
  domains: ['configuration', 'design'],
  story: () =>
    "PAGE: The bookshop's API has not come back since its node was replaced. The same release was deployed to the namespace staging yesterday, without trouble.",
  app: (params) => withRegistry(bookshop(params), params, { running: releasesOf(params)[2], isPrivate: true }),
  programs: ['api'],
  track: { id: 'workloads', position: 70 },
  checkCause: 'not-ready',
});
