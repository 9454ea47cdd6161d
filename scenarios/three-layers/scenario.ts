import { inGuestbook } from '../_apps/guestbook.ts';
import { fault as hiddenPort } from '../_faults/hidden-port.ts';
import { fault as hostpathUid } from '../_faults/hostpath-uid.ts';
import { fault as mutatingPolicy } from '../_faults/mutating-policy.ts';

export default inGuestbook([mutatingPolicy, hiddenPort, hostpathUid], {
  id: 'three-layers',
  title: 'The guestbook is down, and it gets worse',
  level: 'advanced',
  minutes: 45,
  topics: ['workloads', 'services', 'storage', 'control-plane'],
  domains: ['security', 'network', 'storage'],
  story: () =>
    'PAGE: The guestbook is down. Several people worked on this cluster last night, and you cannot reach any of them. Expect more than one problem. The image has no shell, and the old entries must be kept.',
  track: { id: 'on-call', position: 30 },
  checkCause: 'no-endpoints',
});
