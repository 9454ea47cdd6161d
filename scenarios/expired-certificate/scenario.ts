import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'expired-certificate',
  title: 'It stopped at midnight, and nobody changed anything',
  level: 'intermediate',
  minutes: 20,
  topics: ['networking', 'tls', 'secrets'],
  domains: ['configuration', 'network'],
  story: () =>
    'PAGE: The bookshop has answered 502 since midnight exactly. There was no deploy, and every pod is Ready. The traffic between nginx and the API must stay encrypted and verified.',
  track: { id: 'networking', position: 140 },
});
