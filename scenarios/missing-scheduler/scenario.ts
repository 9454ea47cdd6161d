import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'missing-scheduler',
  title: 'Pending, with no explanation',
  level: 'advanced',
  minutes: 20,
  topics: ['control-plane', 'node'],
  domains: domains('cluster'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog was scaled down during security work on the cluster, and scaled up again afterwards. Its pods have been Pending since then, although the node is Ready and nearly empty. `faultdrill node` gives you a shell on the node.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 50 },
  checkCause: 'not-ready',
} satisfies Scenario;
