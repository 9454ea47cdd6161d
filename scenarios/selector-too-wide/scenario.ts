import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'selector-too-wide',
  title: 'One request in three fails',
  level: 'intermediate',
  topics: ['services', 'workloads'],
  domains: ['network'],
  story: () =>
    'PAGE: About a third of the calls to the catalog fail. This began at 03:00 today, and nothing was deployed then. It has happened once before, and that time it stopped by itself. Both catalog pods are healthy.',
  track: { id: 'networking', position: 50 },
  // The job's pod is an endpoint, which would hide every fault whose symptom is that there are no endpoints.
  mystery: {
    pool: 'v1',
    layer: 140,
    parts: ['selector', 'target port', 'admission', 'variables', 'restarts', 'probe'],
  },
  checkCause: 'partial',
});
