import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'policy-and-or',
  title: 'One new caller, and the old one is locked out',
  level: 'intermediate',
  topics: ['networking', 'network-policy'],
  domains: ['network'],
  story: () =>
    "PAGE: The bookshop's requests have been hanging since the finance team's namespace, reporting, was given access to the API. That team must keep its access, and nobody else may get any.",
  track: { id: 'networking', position: 110 },
});
