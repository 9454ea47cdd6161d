import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'probe-host-header',
  title: 'The API works, but is never ready',
  level: 'intermediate',
  minutes: 15,
  topics: ['probes', 'networking'],
  domains: domains('probes'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has had no ready pod since a finding from the security audit was fixed. The change worked on staging's virtual machines. The finding must stay fixed.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 87 },
  checkCause: 'not-ready',
} satisfies Scenario;
