import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'dropped-packets',
  title: 'Everything is green, and everything hangs',
  level: 'advanced',
  topics: ['networking', 'node'],
  domains: ['network'],
  story: () =>
    'PAGE: Calls to the catalog hang until they time out. Its pod is Ready, and port-forward works. No manifest has changed, but there was a resilience exercise on this cluster yesterday.',
  app: (params) => shop(params, { replicas: 1 }),
  track: { id: 'on-call', position: 20 },
  mystery: { pool: 'v1', layer: 130, parts: ['listener'] },
  addable: {
    title: 'Drop packets to the app on the node',
    fits: (manifests, { client }) => client !== undefined && manifests.targetServicePort().protocol !== 'UDP',
    conflictsWith: ['hidden-port'],
  },
  checkCause: 'network-path',
});
