import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'expired-certificate',
  title: 'It stopped at midnight, and nobody changed anything',
  level: 'intermediate',
  minutes: 20,
  topics: ['networking', 'tls', 'secrets'],
  domains: domains('configuration', 'network'),
  namespace: 'bookshop',
  story: () =>
    'PAGE: The bookshop has answered 502 since midnight exactly. There was no deploy, and every pod is Ready. The traffic between nginx and the API must stay encrypted and verified.',
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'networking', position: 140 },
} satisfies Scenario;
