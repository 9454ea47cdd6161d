import type { Scenario } from '../../src/api/index.ts';
import { sessionShop } from '../_apps/variants.ts';
import { selectorMismatch } from './fault.ts';

export default {
  id: 'selector-mismatch',
  title: 'Nobody can sign in',
  level: 'beginner',
  minutes: 10,
  topics: ['services', 'tcp'],
  namespace: 'shop',
  story: () =>
    'PAGE: The storefront cannot reach its session store. The store is an old one: it speaks plain TCP, not HTTP, and runs under a ReplicationController. Its pod is up.',
  app: sessionShop,
  faults: [selectorMismatch],
} satisfies Scenario;
