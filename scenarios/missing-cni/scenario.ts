import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'missing-cni',
  title: 'New pods never leave ContainerCreating',
  level: 'advanced',
  topics: ['node', 'networking'],
  domains: ['cluster', 'network'],
  story: () =>
    'PAGE: The catalog has had no running pod since it was last deployed. Older pods are fine, and the node is Ready. Last week the platform team tried out some new software on the node, and uninstalled it again.',
  track: { id: 'control-plane', position: 66 },
  checkCause: 'not-ready',
});
