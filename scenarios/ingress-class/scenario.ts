import { docsSite } from '../_apps/variants.ts';
import { storiesAbout } from '../_shared/story.ts';
import { fault } from './fault.ts';

export default storiesAbout('docs', docsSite)(fault, {
  id: 'ingress-class',
  title: 'The new site gives 404, and the controller is silent',
  level: 'beginner',
  topics: ['ingress'],
  domains: ['network'],
  story: () =>
    'TICKET: The docs site was moved to this cluster today, with its manifests unchanged. It works from inside the cluster, but /docs returns 404 from outside. The ingress controller belongs to the platform team.',
  track: { id: 'networking', position: 12 },
});
