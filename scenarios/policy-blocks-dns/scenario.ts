import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'policy-blocks-dns',
  title: 'The API may reach its stores, and cannot',
  level: 'intermediate',
  topics: ['networking', 'network-policy', 'dns'],
  domains: ['network'],
  story: () =>
    "PAGE: The bookshop has been failing since the API's outgoing traffic was limited to what it needs. The database and the cache are both on the list, and both are up. The limit must stay.",
  track: { id: 'networking', position: 120 },
});
