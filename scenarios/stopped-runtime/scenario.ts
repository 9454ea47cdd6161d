import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'stopped-runtime',
  title: 'No container starts, and the old ones run on',
  level: 'advanced',
  topics: ['node'],
  domains: ['cluster'],
  story: () =>
    'PAGE: The catalog has had no running pod since someone prepared the worker for a registry mirror. The storefront still runs, but `kubectl logs` and `kubectl exec` fail for it. `faultdrill node --name worker` gives you a shell there.',
  nodes: 2,
  track: { id: 'control-plane', position: 64 },
});
