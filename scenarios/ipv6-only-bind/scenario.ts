import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'ipv6-only-bind',
  title: 'Refused, though port-forward works',
  level: 'advanced',
  topics: ['networking', 'debugging'],
  domains: ['network'],
  story: () =>
    "PAGE: The storefront has been failing since the catalog was last deployed. The catalog's pods are Ready, port-forward works, and three people have checked that all the port numbers match.",
  track: { id: 'networking', position: 80 },
  mystery: { pool: 'v1', layer: 120, parts: ['probe', 'listener'] },
  checkCause: 'ipv6-only-bind',
});
