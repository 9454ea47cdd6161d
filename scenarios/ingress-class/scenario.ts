import type { Scenario } from 'faultdrill';
import { docsSite } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'ingress-class',
  title: 'The new site gives 404, and the controller is silent',
  level: 'beginner',
  minutes: 10,
  topics: ['ingress'],
  domains: domains('network'),
  namespace: 'docs',
  story: () =>
    'TICKET: The docs site was moved to this cluster today, with its manifests unchanged. It works from inside the cluster, but /docs returns 404 from outside. The ingress controller belongs to the platform team.',
  app: docsSite,
  faults: [fault],
  background,
  track: { id: 'networking', position: 12 },
} satisfies Scenario;
