import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { releasesOf, withRegistry } from '../_apps/bookshop/registry.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'pull-secret',
  title: 'The same release runs elsewhere, but not here',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'images', 'secrets'],
  domains: domains('configuration', 'design'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has not come back since its node was replaced. The same release was deployed to the namespace staging yesterday, without trouble.",
  app: (params) => withRegistry(bookshop(params), params, { running: releasesOf(params)[2], isPrivate: true }),
  programs: ['api'],
  faults: [fault],
  background,
  track: { id: 'workloads', position: 70 },
  checkCause: 'not-ready',
} satisfies Scenario;
