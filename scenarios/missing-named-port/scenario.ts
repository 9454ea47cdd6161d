import type { Scenario } from 'faultdrill';
import { shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default {
  id: 'missing-named-port',
  title: 'Ready pods, and a Service that leads nowhere',
  level: 'beginner',
  minutes: 10,
  topics: ['services'],
  namespace: 'shop',
  story: () =>
    'PAGE: Baskets have been failing since the manifests were tidied up. The pods are Ready, and a colleague has already checked the labels twice.',
  app: (params) => shop(params, { name: 'basket' }),
  faults: [fault],
  track: { id: 'first-week', position: 60 },
  mystery: { pool: 'v1', layer: 90, parts: ['target port'] },
  addable: {
    title: 'Send the Service to a port name that does not exist',
    fits: (manifests, { kind, portName }) =>
      kind === 'Deployment' &&
      manifests.servicePort().targetPort === portName &&
      manifests.get('Service').spec.clusterIP !== 'None',
  },
  checkCause: 'port-mismatch',
} satisfies Scenario;
