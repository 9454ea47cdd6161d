import { inGuestbook } from '../_apps/guestbook.ts';
import { fault } from '../_faults/mutating-policy.ts';

export default inGuestbook(fault, {
  id: 'mutating-policy',
  title: 'The guestbook has vanished',
  level: 'intermediate',
  topics: ['workloads', 'control-plane'],
  domains: ['security'],
  story: () =>
    'PAGE: The guestbook has been down since the node was drained for maintenance last night. Its team has not deployed for weeks, and says that the manifests have not changed.',
  track: { id: 'control-plane', position: 20 },
  mystery: { pool: 'v1', layer: 10, parts: ['admission'] },
  checkCause: 'no-endpoints',
});
