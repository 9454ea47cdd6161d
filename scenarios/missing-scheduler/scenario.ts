import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'missing-scheduler',
  title: 'Pending, with no explanation',
  level: 'advanced',
  topics: ['control-plane', 'node'],
  domains: ['cluster'],
  story: () =>
    'PAGE: The catalog was scaled down during security work on the cluster, and scaled up again afterwards. Its pods have been Pending since then, although the node is Ready and nearly empty. `faultdrill node` gives you a shell on the node.',
  track: { id: 'control-plane', position: 50 },
  checkCause: 'not-ready',
});
