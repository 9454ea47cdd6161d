import type { Scenario } from '../../src/api/index.ts';
import { guestbook } from '../_apps/guestbook.ts';
import { mutatingPolicy } from '../_shared/faults/mutating-policy.ts';

export default {
  id: 'mutating-policy',
  title: 'The guestbook has vanished',
  level: 'intermediate',
  minutes: 15,
  topics: ['workloads', 'control-plane'],
  namespace: 'guestbook',
  story: () =>
    'PAGE: The guestbook has been down since the node was drained for maintenance last night. Its team has not deployed in weeks, and says the manifests are as they always were.',
  app: guestbook,
  faults: [mutatingPolicy],
} satisfies Scenario;
