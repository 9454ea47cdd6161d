import { docsSite } from '../_apps/variants.ts';
import { storiesAbout } from '../_shared/story.ts';
import { fault } from './fault.ts';

export default storiesAbout('docs', docsSite)(fault, {
  id: 'ingress-backend-port',
  title: 'The docs site is not found',
  level: 'beginner',
  topics: ['ingress', 'services'],
  domains: ['network'],
  story: () =>
    'TICKET: The docs site was published today. It works from inside the cluster, but /docs returns an error from outside. The ingress controller belongs to the platform team, who say that it is healthy.',
  track: { id: 'networking', position: 10 },
  checkCause: 'ingress-backend',
});
