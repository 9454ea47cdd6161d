import { inShop } from '../_apps/shop.ts';
import { fault } from './fault.ts';

export default inShop(fault, {
  id: 'dns-policy',
  title: 'One app cannot find any Service',
  level: 'intermediate',
  topics: ['networking', 'dns'],
  domains: ['network'],
  story: () =>
    'PAGE: The storefront has been unable to reach the catalog since its manifest was copied from another project. The catalog is up, and other pods can call it by name.',
  track: { id: 'networking', position: 85 },
  mystery: { pool: 'v2', layer: 165, parts: ['resolver'] },
});
