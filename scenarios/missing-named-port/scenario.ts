import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'missing-named-port',
  title: 'Ready pods, and a Service that leads nowhere',
  level: 'beginner',
  topics: ['services'],
  domains: ['network'],
  story: () =>
    'PAGE: Calls to the basket service have been failing since its manifests were cleaned up. The pods are Ready, and a colleague has already checked the labels twice.',
  app: (params) => shop(params, { name: 'basket' }),
  track: { id: 'first-week', position: 80 },
  mystery: { pool: 'v1', layer: 90, parts: ['target port'] },
  addable: {
    title: "Set the Service's targetPort to a name that no container declares",
    fits: (manifests, { kind, portName }) =>
      kind === 'Deployment' &&
      manifests.targetServicePort().targetPort === portName &&
      manifests.get('Service').spec.clusterIP !== 'None',
  },
  checkCause: 'port-mismatch',
});
