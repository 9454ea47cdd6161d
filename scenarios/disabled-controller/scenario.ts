import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'disabled-controller',
  title: 'The Deployment wants pods, and nothing happens',
  level: 'advanced',
  topics: ['control-plane'],
  domains: ['cluster'],
  story: () =>
    'PAGE: The catalog was scaled up from zero twenty minutes ago, and still has no pod. There is no error and no warning anywhere. Someone tuned the control plane yesterday, to save memory.',
  track: { id: 'control-plane', position: 55 },
  checkCause: 'no-endpoints',
});
