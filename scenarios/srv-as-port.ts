import type { Scenario } from '../src/kit/index.ts';
import { shop } from './apps/shop.ts';
import { srvAsPort } from './faults/srv-as-port.ts';

export default {
  id: 'srv-as-port',
  title: 'The storefront never calls its backend',
  level: 'intermediate',
  minutes: 20,
  topics: ['dns', 'services'],
  namespace: 'shop',
  story: () =>
    'TICKET: The storefront shows an error where the quotes should be. The quotes service is healthy, and has not seen one request from it. Whoever set this up wanted "no port numbers in the configuration".',
  app: (setting) => shop(setting, { name: 'quotes', servicePort: 5000 }),
  faults: [srvAsPort],
} satisfies Scenario;
