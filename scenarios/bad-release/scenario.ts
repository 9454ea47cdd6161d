import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { releasesOf, withRegistry } from '../_apps/bookshop/registry.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'bad-release',
  title: 'Every pod is green, and customers get errors',
  level: 'beginner',
  topics: ['workloads', 'releases'],
  domains: ['releases', 'probes'],
  story: () =>
    'PAGE: Customers of the bookshop have been getting errors for twenty minutes. Every pod is Running and Ready. No developer can be reached before tomorrow.',
  app: (params) =>
    withRegistry(bookshop(params), params, { running: releasesOf(params)[1], bug: params.draw.pick('bug', [0, 1]) }),
  programs: ['api'],
  track: { id: 'first-week', position: 50 },
});
