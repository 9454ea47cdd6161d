import type { Scenario } from 'faultdrill';
import { barePodShop } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'dropped-labels',
  title: 'Search is deployed, and nobody can reach it',
  level: 'beginner',
  minutes: 10,
  topics: ['services', 'gitops'],
  domains: domains('network', 'design'),
  namespace: 'shop',
  story: () =>
    "TICKET: The new search backend was deployed this morning, as a single pod for now. The pipeline passed and the pod is Ready, but the storefront's calls to it fail. The manifests passed review.",
  app: barePodShop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 2 },
  checkCause: 'no-endpoints',
} satisfies Scenario;
