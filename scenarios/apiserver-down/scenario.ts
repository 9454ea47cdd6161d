import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'apiserver-down',
  title: 'kubectl has stopped answering',
  level: 'advanced',
  topics: ['control-plane', 'node'],
  domains: ['cluster'],
  story: () =>
    'PAGE: Every kubectl command fails, and so does every deploy. The shop still serves its customers, for now. Someone worked on the control plane an hour ago. `faultdrill node` gives you a shell on the node.',
  track: { id: 'control-plane', position: 70 },
});
