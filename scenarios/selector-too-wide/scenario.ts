import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { selectorTooWide } from './fault.ts';

export default {
  id: 'selector-too-wide',
  title: 'One request in three fails',
  level: 'intermediate',
  minutes: 15,
  topics: ['services', 'workloads'],
  namespace: 'shop',
  story: () =>
    'PAGE: About a third of calls to the catalog fail. It began at three this morning with no deploy, and the same thing came and went by itself last time. Both catalog pods are healthy.',
  app: shop,
  faults: [selectorTooWide],
} satisfies Scenario;
