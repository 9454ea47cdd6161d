import type { Scenario } from 'faultdrill';
import { headlessShop } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'headless-port',
  title: 'The name resolves, and the connection is refused',
  level: 'intermediate',
  minutes: 15,
  topics: ['dns', 'services'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront gets "connection refused" from the inventory service. This began when the inventory Service was replaced with one copied from a database chart. The pods are Ready and listed as endpoints, and port and targetPort both look correct.',
  app: headlessShop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 60 },
  checkCause: 'port-mismatch',
} satisfies Scenario;
