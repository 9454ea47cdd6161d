import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'proxy-remembers-address',
  title: 'It breaks after some deploys, until a restart',
  level: 'advanced',
  topics: ['networking', 'dns', 'nginx'],
  domains: ['network'],
  story: () =>
    "PAGE: The bookshop answers 502 again, for the third time this month. It happens after the deploy tool has replaced the API's objects, which it will go on doing. This time, make it stay fixed.",
  app: (params) => bookshop(params, { target: 'web' }),
  track: { id: 'networking', position: 130 },
});
