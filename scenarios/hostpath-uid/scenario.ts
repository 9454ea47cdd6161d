import type { Scenario } from 'faultdrill';
import { guestbook } from '../_apps/guestbook.ts';
import { fault } from '../_faults/hostpath-uid.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';

export default {
  id: 'hostpath-uid',
  title: 'The guestbook shows an error page',
  level: 'intermediate',
  minutes: 15,
  topics: ['storage', 'security'],
  domains: domains('storage', 'configuration'),
  namespace: 'guestbook',
  story: () =>
    'TICKET: The guestbook was restored from a backup onto this node, and it has shown an error since then. Users want their old entries back, so do not start with an empty guestbook.',
  app: guestbook,
  faults: [fault],
  background,
  track: { id: 'storage', position: 10 },
  checkCause: 'bad-response',
} satisfies Scenario;
