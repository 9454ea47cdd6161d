import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'selector-too-wide',
  title: 'One request in three fails',
  level: 'intermediate',
  minutes: 15,
  topics: ['services', 'workloads'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'PAGE: About a third of the calls to the catalog fail. This began at 03:00 today, and nothing was deployed then. It has happened once before, and that time it stopped by itself. Both catalog pods are healthy.',
  app: shop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 50 },
  // The job's pod is an endpoint, which would hide every fault whose symptom is that there are no endpoints.
  mystery: {
    pool: 'v1',
    layer: 140,
    parts: ['selector', 'target port', 'admission', 'variables', 'restarts', 'probe'],
  },
  checkCause: 'partial',
} satisfies Scenario;
