import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'lost-worker',
  title: 'The worker is up, and the cluster cannot see it',
  level: 'advanced',
  minutes: 20,
  topics: ['node'],
  domains: domains('cluster'),
  namespace: 'shop',
  story: () =>
    "PAGE: The catalog has had no running pod since the worker's settings were rewritten by a script. The machine is up, and so are its services. `faultdrill node --name worker` gives you a shell on it.",
  app: shop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 62 },
  nodes: 2,
} satisfies Scenario;
