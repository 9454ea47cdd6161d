import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'rotated-password',
  title: 'The new password does not work',
  level: 'intermediate',
  topics: ['postgresql', 'secrets'],
  domains: ['configuration'],
  story: () =>
    "PAGE: The password of the bookshop's database leaked, so it was replaced in the Secret, and all pods were restarted. The shop has been down since. The password that leaked must not work any more.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  track: { id: 'storage', position: 35 },
});
