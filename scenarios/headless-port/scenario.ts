import { inShop } from '../_apps/shop.ts';
import { headlessShop } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'headless-port',
  title: 'The name resolves, and the connection is refused',
  level: 'intermediate',
  topics: ['dns', 'services'],
  domains: ['network'],
  story: () =>
    'PAGE: The storefront gets "connection refused" from the inventory service. This began when the inventory Service was replaced with one copied from a database chart. The pods are Ready and listed as endpoints, and port and targetPort both look correct.',
  app: headlessShop,
  track: { id: 'networking', position: 60 },
  checkCause: 'port-mismatch',
});
