import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'lost-worker',
  title: 'The worker is up, and the cluster cannot see it',
  level: 'advanced',
  topics: ['node'],
  domains: ['cluster'],
  story: () =>
    "PAGE: The catalog has had no running pod since the worker's settings were rewritten by a script. The machine is up, and so are its services. `faultdrill node --name worker` gives you a shell on it.",
  track: { id: 'control-plane', position: 62 },
  nodes: 2,
});
