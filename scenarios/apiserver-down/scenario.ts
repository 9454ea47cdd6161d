import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'apiserver-down',
  title: 'kubectl has stopped answering',
  level: 'advanced',
  minutes: 20,
  topics: ['control-plane', 'node'],
  domains: domains('cluster'),
  namespace: 'shop',
  story: () =>
    'PAGE: Every kubectl command fails, and so does every deploy. The shop still serves its customers, for now. Someone worked on the control plane an hour ago. `faultdrill node` gives you a shell on the node.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 70 },
} satisfies Scenario;
