import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { releasesOf, withRegistry } from '../_apps/bookshop/registry.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'wrong-image-tag',
  title: 'The new release never starts',
  level: 'beginner',
  minutes: 10,
  topics: ['workloads', 'images'],
  domains: domains('releases', 'design'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The newest release of the bookshop's API was deployed ten minutes ago, and no order has come in since. The build was green. The release must go out today.",
  app: (params) => withRegistry(bookshop(params), params, { running: releasesOf(params)[2] }),
  programs: ['api'],
  faults: [fault],
  background,
  track: { id: 'first-week', position: 20 },
  checkCause: 'not-ready',
} satisfies Scenario;
