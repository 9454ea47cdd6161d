import { payments } from '../_apps/payments.ts';
import { storiesAbout } from '../_shared/story.ts';
import { fault } from './fault.ts';

export default storiesAbout('prod', payments)(fault, {
  id: 'stale-target-port',
  title: 'Payments are down, and every dashboard is green',
  level: 'intermediate',
  minutes: 20,
  topics: ['services', 'ingress', 'gitops'],
  domains: ['network', 'releases'],
  story: () =>
    'PAGE: /pay returns 502, and checkout, invoices, refunds, subscriptions and wallet all report failed calls to payments. The three payments pods are Ready, and the last rollout succeeded. A colleague port-forwarded to one pod and says that it works. The security team added a NetworkPolicy this morning. They also want the old proxy sidecar gone for good, because its image gets no more security fixes. The finance team says that its reconciliation job still works.',
  track: { id: 'networking', position: 20 },
  checkCause: 'port-mismatch',
});
