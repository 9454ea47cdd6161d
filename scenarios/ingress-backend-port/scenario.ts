import type { Scenario } from 'faultdrill';
import { docsSite } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default {
  id: 'ingress-backend-port',
  title: 'The docs site is not found',
  level: 'beginner',
  minutes: 10,
  topics: ['ingress', 'services'],
  namespace: 'docs',
  story: () =>
    'TICKET: The docs site was published today, and /docs gives an error from outside. From inside the cluster it works. The ingress controller belongs to the platform team, who say it is fine.',
  app: docsSite,
  faults: [fault],
  track: { id: 'networking', position: 10 },
  checkCause: 'ingress-backend',
} satisfies Scenario;
