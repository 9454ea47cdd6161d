import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'writes-to-replica',
  title: 'Half the requests fail since the cache got safer',
  level: 'intermediate',
  minutes: 15,
  topics: ['redis', 'services'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: About half of the bookshop's requests have been failing since its Redis got a standby copy yesterday. Every pod is Ready. The standby must stay, and must stay an exact copy.",
  app: (params) => bookshop(params, { target: 'redis' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 25 },
} satisfies Scenario;
