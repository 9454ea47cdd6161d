import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'local-traffic-policy',
  title: 'It answers on one node out of three',
  level: 'intermediate',
  topics: ['node', 'services'],
  domains: ['network'],
  story: () =>
    'PAGE: Most customers cannot reach the bookshop since a change that was meant to improve its access logs. The load balancer sends traffic to the NodePort of every node, and has no health check. From inside the cluster, everything works.',
  app: (params) => bookshop(params, { target: 'web' }),
  track: { id: 'control-plane', position: 4 },
  nodes: 3,
});
