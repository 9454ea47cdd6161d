import { inShop } from '../_apps/shop.ts';
import { barePodShop } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'dropped-labels',
  title: 'Search is deployed, and nobody can reach it',
  level: 'beginner',
  topics: ['services', 'gitops'],
  domains: ['network', 'design'],
  story: () =>
    "TICKET: The new search backend was deployed this morning, as a single pod for now. The pipeline passed and the pod is Ready, but the storefront's calls to it fail. The manifests passed review.",
  app: barePodShop,
  track: { id: 'networking', position: 2 },
  checkCause: 'no-endpoints',
});
