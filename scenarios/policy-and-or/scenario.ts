import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'policy-and-or',
  title: 'One new caller, and the old one is locked out',
  level: 'intermediate',
  minutes: 15,
  topics: ['networking', 'network-policy'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's requests have been hanging since the finance team's namespace, reporting, was given access to the API. That team must keep its access, and nobody else may get any.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 110 },
} satisfies Scenario;
