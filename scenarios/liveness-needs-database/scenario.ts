import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'liveness-needs-database',
  title: 'A slow database takes the whole shop down',
  level: 'intermediate',
  minutes: 20,
  topics: ['probes', 'postgresql'],
  domains: ['probes'],
  story: () =>
    "TICKET: A report makes the bookshop's database slow for some seconds every night. Each time, the whole API is down for minutes, even the shipping quotes at /api/quote, which need no database. The report will stay as it is.",
  track: { id: 'releases', position: 45 },
});
