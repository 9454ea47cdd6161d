import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'writes-to-replica',
  title: 'Half the requests fail since the cache got safer',
  level: 'intermediate',
  topics: ['redis', 'services'],
  domains: ['network'],
  story: () =>
    "PAGE: About half of the bookshop's requests have been failing since its Redis got a standby copy yesterday. Every pod is Ready. The standby must stay, and must stay an exact copy.",
  app: (params) => bookshop(params, { target: 'redis' }),
  track: { id: 'storage', position: 25 },
});
