import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { withoutCheck } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'stopped-kubelet',
  title: 'The rollout never starts',
  level: 'advanced',
  minutes: 20,
  topics: ['node', 'control-plane'],
  domains: domains('cluster'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog was scaled down for maintenance on the node, and scaled up again afterwards. It is still down. `faultdrill node` gives you a shell on the node.',
  // Without a kubelet, all pods on the node soon become not Ready, so the storefront is down in this outage too.
  app: (params) => withoutCheck(shop(params), 'storefront'),
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 60 },
  checkCause: 'not-ready',
} satisfies Scenario;
