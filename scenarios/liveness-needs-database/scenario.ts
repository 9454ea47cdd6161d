import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'liveness-needs-database',
  title: 'A slow database takes the whole shop down',
  level: 'intermediate',
  minutes: 20,
  topics: ['probes', 'postgresql'],
  domains: domains('probes'),
  namespace: 'bookshop',
  story: () =>
    "TICKET: A report makes the bookshop's database slow for some seconds every night. Each time, the whole API is down for minutes, even the shipping quotes at /api/quote, which need no database. The report will stay as it is.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'releases', position: 45 },
} satisfies Scenario;
