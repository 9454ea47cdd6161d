import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default {
  id: 'loopback-bind',
  title: 'It works on my laptop',
  level: 'beginner',
  minutes: 15,
  topics: ['networking', 'debugging'],
  namespace: 'shop',
  story: () =>
    'TICKET: The profiles service is on the cluster for the first time, and the storefront is refused by it. It is Ready, and its developer reaches it with port-forward, so they say it must be the cluster.',
  app: (params) => shop(params, { name: 'profiles' }),
  faults: [fault],
  track: { id: 'first-week', position: 70 },
  mystery: { pool: 'v1', layer: 110, parts: ['target port', 'probe', 'listener'] },
  checkCause: 'loopback-bind',
} satisfies Scenario;
