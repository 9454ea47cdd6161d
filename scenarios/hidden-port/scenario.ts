import { inGuestbook } from '../_apps/guestbook.ts';
import { fault } from '../_faults/hidden-port.ts';

export default inGuestbook(fault, {
  id: 'hidden-port',
  title: 'The guestbook turns everyone away',
  level: 'intermediate',
  topics: ['services', 'debugging'],
  domains: ['network'],
  story: () =>
    'TICKET: We took over the guestbook from another team, and it has not answered a request since then. Its pod is Ready, and two of us have reviewed the manifests and found nothing wrong. We have no source code, and the image has no shell.',
  track: { id: 'networking', position: 30 },
  mystery: { pool: 'v1', layer: 100, parts: ['target port', 'probe', 'listener'] },
  checkCause: 'hidden-port',
});
