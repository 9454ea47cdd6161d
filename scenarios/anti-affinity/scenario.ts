import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'anti-affinity',
  title: 'The scale-up for the sale never finished',
  level: 'intermediate',
  topics: ['node', 'scheduling'],
  domains: ['scheduling'],
  story: () =>
    "TICKET: The catalog was scaled up for a sale that begins in an hour, but it still has only two pods that answer. No node can be added today, and the control plane's node takes no apps. The loss of one worker must still not take the catalog down.",
  app: (params) => shop(params, { replicas: params.draw.pick('replicas', [4, 3]) }),
  track: { id: 'control-plane', position: 2 },
  nodes: 3,
});
