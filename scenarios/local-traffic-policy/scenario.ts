import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'local-traffic-policy',
  title: 'It answers on one node out of three',
  level: 'intermediate',
  minutes: 15,
  topics: ['node', 'services'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: Most customers cannot reach the bookshop since a change that was meant to improve its access logs. The load balancer sends traffic to the NodePort of every node, and has no health check. From inside the cluster, everything works.',
  app: (params) => bookshop(params, { target: 'web' }),
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 4 },
  nodes: 3,
} satisfies Scenario;
