import type { Scenario } from 'faultdrill';
import { statsShop } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'udp-as-tcp',
  title: 'The statistics never arrive',
  level: 'intermediate',
  minutes: 15,
  topics: ['networking', 'services'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'TICKET: The storefront sends a short message to the stats collector for each visit, but it never gets an acknowledgement. The collector is Ready, its Service has an endpoint, and the port numbers match.',
  app: statsShop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 40 },
  checkCause: 'protocol-mismatch',
} satisfies Scenario;
