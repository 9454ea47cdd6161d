import { isDeepStrictEqual } from 'node:util';
import type { Scenario } from 'faultdrill';
import { sessionShop } from '../_apps/variants.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'selector-mismatch',
  title: 'Nobody can sign in',
  level: 'beginner',
  minutes: 10,
  topics: ['services', 'tcp'],
  domains: domains('network'),
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront cannot reach its session store. The store is old: it uses plain TCP, not HTTP, and runs under a ReplicationController. Its pod is running.',
  app: sessionShop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 4 },
  addable: {
    title: "Change the Service's selector",
    fits: (manifests, { selector }) => isDeepStrictEqual(manifests.get('Service').spec.selector, selector),
    conflictsWith: ['selector-too-wide', 'dropped-labels'],
  },
  checkCause: 'no-endpoints',
} satisfies Scenario;
