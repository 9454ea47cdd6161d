import { isDeepStrictEqual } from 'node:util';
import { inShop } from '../_apps/shop.ts';
import { sessionShop } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'selector-mismatch',
  title: 'Nobody can sign in',
  level: 'beginner',
  topics: ['services', 'tcp'],
  domains: ['network'],
  story: () =>
    'PAGE: The storefront cannot reach its session store. The store is old: it uses plain TCP, not HTTP, and runs under a ReplicationController. Its pod is running.',
  app: sessionShop,
  track: { id: 'networking', position: 4 },
  addable: {
    title: "Change the Service's selector",
    fits: (manifests, { selector }) => isDeepStrictEqual(manifests.get('Service').spec.selector, selector),
    conflictsWith: ['selector-too-wide', 'dropped-labels'],
  },
  checkCause: 'no-endpoints',
});
