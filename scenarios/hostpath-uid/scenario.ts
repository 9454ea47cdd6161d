import { inGuestbook } from '../_apps/guestbook.ts';
import { fault } from '../_faults/hostpath-uid.ts';

export default inGuestbook(fault, {
  id: 'hostpath-uid',
  title: 'The guestbook shows an error page',
  level: 'intermediate',
  topics: ['storage', 'security'],
  domains: ['storage', 'configuration'],
  story: () =>
    'TICKET: The guestbook was restored from a backup onto this node, and it has shown an error since then. Users want their old entries back, so do not start with an empty guestbook.',
  track: { id: 'storage', position: 10 },
  checkCause: 'bad-response',
});
