import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'stopped-runtime',
  title: 'No container starts, and the old ones run on',
  level: 'advanced',
  minutes: 20,
  topics: ['node'],
  domains: domains('cluster'),
  namespace: 'shop',
  story: () =>
    'PAGE: The catalog has had no running pod since someone prepared the worker for a registry mirror. The storefront still runs, but `kubectl logs` and `kubectl exec` fail for it. `faultdrill node --name worker` gives you a shell there.',
  nodes: 2,
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 64 },
} satisfies Scenario;
