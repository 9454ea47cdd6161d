import type { Scenario } from 'faultdrill';
import { docsSite } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'ingress-backend-port',
  title: 'The docs site is not found',
  level: 'beginner',
  minutes: 10,
  topics: ['ingress', 'services'],
  domains: domains('network'),
  namespace: 'docs',
  story: () =>
    'TICKET: The docs site was published today. It works from inside the cluster, but /docs returns an error from outside. The ingress controller belongs to the platform team, who say that it is healthy.',
  app: docsSite,
  faults: [fault],
  background,
  track: { id: 'networking', position: 10 },
  checkCause: 'ingress-backend',
} satisfies Scenario;
