import { inShop, shop } from '../_apps/shop.ts';
import { withoutCheck } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'stopped-kubelet',
  title: 'The rollout never starts',
  level: 'advanced',
  topics: ['node', 'control-plane'],
  domains: ['cluster'],
  story: () =>
    'PAGE: The catalog was scaled down for maintenance on the node, and scaled up again afterwards. It is still down. `faultdrill node` gives you a shell on the node.',
  // Without a kubelet, all pods on the node soon become not Ready, so the storefront is down in this outage too.
  app: (params) => withoutCheck(shop(params), 'storefront'),
  track: { id: 'control-plane', position: 60 },
  checkCause: 'not-ready',
});
