import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'slow-start-liveness',
  title: 'Restarted before it can say hello',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'probes'],
  domains: domains('probes', 'design'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has not served a request since its pods were replaced. It starts fine on the developers' own machines. The shop has added many new books lately.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'workloads', position: 80 },
  checkCause: 'not-ready',
} satisfies Scenario;
