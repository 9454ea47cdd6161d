import type { Scenario } from '../../src/api/index.ts';
import { docsSite } from '../_apps/variants.ts';
import { ingressBackendPort } from './fault.ts';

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
  faults: [ingressBackendPort],
} satisfies Scenario;
