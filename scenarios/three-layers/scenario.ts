import type { Scenario } from 'faultdrill';
import { guestbook } from '../_apps/guestbook.ts';
import { fault as hiddenPort } from '../_faults/hidden-port.ts';
import { fault as hostpathUid } from '../_faults/hostpath-uid.ts';
import { fault as mutatingPolicy } from '../_faults/mutating-policy.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';

export default {
  id: 'three-layers',
  title: 'The guestbook is down, and it gets worse',
  level: 'advanced',
  minutes: 45,
  topics: ['workloads', 'services', 'storage', 'control-plane'],
  domains: domains('security', 'network', 'storage'),
  namespace: 'guestbook',
  story: () =>
    'PAGE: The guestbook is down. Several people worked on this cluster last night, and you cannot reach any of them. Expect more than one problem. The image has no shell, and the old entries must be kept.',
  app: guestbook,
  faults: [mutatingPolicy, hiddenPort, hostpathUid],
  background,
  track: { id: 'on-call', position: 30 },
  checkCause: 'no-endpoints',
} satisfies Scenario;
