import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'untolerated-taint',
  title: 'Two workers, and no place to run',
  level: 'intermediate',
  topics: ['node', 'scheduling'],
  domains: ['scheduling'],
  story: () =>
    "PAGE: The bookshop's API has had no running pod since its manifest was rewritten. It handles payments, so it must run on the node that is set aside for that, and nothing else may.",
  track: { id: 'control-plane', position: 1 },
  nodes: 3,
  checkCause: 'not-ready',
});
