import type { Scenario } from 'faultdrill';
import { guestbook } from '../_apps/guestbook.ts';
import { fault } from '../_faults/mutating-policy.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';

export default {
  id: 'mutating-policy',
  title: 'The guestbook has vanished',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'control-plane'],
  domains: domains('security'),
  namespace: 'guestbook',
  story: () =>
    'PAGE: The guestbook has been down since the node was drained for maintenance last night. Its team has not deployed for weeks, and says that the manifests have not changed.',
  app: guestbook,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 20 },
  mystery: { pool: 'v1', layer: 10, parts: ['admission'] },
  checkCause: 'no-endpoints',
} satisfies Scenario;
