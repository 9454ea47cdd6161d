import type { Scenario } from '../../src/api/index.ts';
import { guestbook } from '../_apps/guestbook.ts';
import { hiddenPort } from '../_shared/faults/hidden-port.ts';
import { hostpathUid } from '../_shared/faults/hostpath-uid.ts';
import { mutatingPolicy } from '../_shared/faults/mutating-policy.ts';

export default {
  id: 'three-layers',
  title: 'The guestbook is down, and it gets worse',
  level: 'advanced',
  minutes: 45,
  topics: ['workloads', 'services', 'storage', 'control-plane'],
  namespace: 'guestbook',
  story: () =>
    'PAGE: The guestbook is down. Several people worked on this cluster last night, and none of them is answering. Expect more than one problem. The image has no shell, and the old entries matter.',
  app: guestbook,
  faults: [mutatingPolicy, hiddenPort, hostpathUid],
} satisfies Scenario;
