import { inShop, shop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'srv-as-port',
  title: 'The storefront never calls its backend',
  level: 'intermediate',
  minutes: 20,
  topics: ['dns', 'services'],
  domains: ['network'],
  story: () =>
    'TICKET: The storefront shows an error instead of the quotes. The quotes service is healthy, but it has not received any request from the storefront. The person who set this up wanted "no port numbers in the configuration".',
  app: (params) => shop(params, { name: 'quotes', servicePort: 5000 }),
  track: { id: 'networking', position: 70 },
  mystery: { pool: 'v1', layer: 170 },
});
