import type { Scenario } from '../src/kit/index.ts';
import { shop } from './apps/shop.ts';
import { loopbackBind } from './faults/loopback-bind.ts';

export default {
  id: 'loopback-bind',
  title: 'It works on my laptop',
  level: 'beginner',
  minutes: 15,
  topics: ['networking', 'debugging'],
  namespace: 'shop',
  story: () =>
    'TICKET: The profiles service is on the cluster for the first time, and the storefront is refused by it. It is Ready, and its developer reaches it with port-forward, so they say it must be the cluster.',
  app: (setting) => shop(setting, { name: 'profiles' }),
  faults: [loopbackBind],
} satisfies Scenario;
