import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'probe-host-header',
  title: 'The API works, but is never ready',
  level: 'intermediate',
  topics: ['probes', 'networking'],
  domains: ['probes'],
  story: () =>
    "PAGE: The bookshop's API has had no ready pod since a finding from the security audit was fixed. The change worked on staging's virtual machines. The finding must stay fixed.",
  track: { id: 'networking', position: 87 },
  checkCause: 'not-ready',
});
