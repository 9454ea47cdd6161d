import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { releasesOf, withRegistry } from '../_apps/bookshop/registry.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'bad-release',
  title: 'Every pod is green, and customers get errors',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'releases'],
  domains: domains('releases', 'probes'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: Customers of the bookshop have been getting errors for twenty minutes. Every pod is Running and Ready. No developer can be reached before tomorrow.',
  app: (params) =>
    withRegistry(bookshop(params), params, { running: releasesOf(params)[1], bug: params.draw.pick('bug', [0, 1]) }),
  programs: ['api'],
  faults: [fault],
  background,
  track: { id: 'first-week', position: 50 },
} satisfies Scenario;
