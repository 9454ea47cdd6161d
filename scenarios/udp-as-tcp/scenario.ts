import { inShop } from '../_apps/shop.ts';
import { statsShop } from '../_apps/variants.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'udp-as-tcp',
  title: 'The statistics never arrive',
  level: 'intermediate',
  topics: ['networking', 'services'],
  domains: ['network'],
  story: () =>
    'TICKET: The storefront sends a short message to the stats collector for each visit, but it never gets an acknowledgement. The collector is Ready, its Service has an endpoint, and the port numbers match.',
  app: statsShop,
  track: { id: 'networking', position: 40 },
  checkCause: 'protocol-mismatch',
});
