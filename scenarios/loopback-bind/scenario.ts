import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'loopback-bind',
  title: 'It works on my laptop',
  level: 'beginner',
  minutes: 15,
  topics: ['networking', 'debugging'],
  domains: ['network'],
  story: () =>
    'TICKET: The profiles service was deployed to the cluster for the first time, and the storefront gets "connection refused" from it. Its pods are Ready and its developer can reach it with port-forward, so they think that the cluster is the problem.',
  app: (params) => shop(params, { name: 'profiles' }),
  track: { id: 'networking', position: 6 },
  mystery: { pool: 'v1', layer: 110, parts: ['target port', 'probe', 'listener'] },
  checkCause: 'loopback-bind',
});
