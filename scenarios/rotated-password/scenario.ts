import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'rotated-password',
  title: 'The new password does not work',
  level: 'intermediate',
  minutes: 15,
  topics: ['postgresql', 'secrets'],
  domains: domains('configuration'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The password of the bookshop's database leaked, so it was replaced in the Secret, and all pods were restarted. The shop has been down since. The password that leaked must not work any more.",
  app: (params) => bookshop(params, { target: 'postgres' }),
  faults: [fault],
  background,
  track: { id: 'storage', position: 35 },
} satisfies Scenario;
