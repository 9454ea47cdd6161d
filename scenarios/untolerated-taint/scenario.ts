import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'untolerated-taint',
  title: 'Two workers, and no place to run',
  level: 'intermediate',
  minutes: 15,
  topics: ['node', 'scheduling'],
  domains: domains('scheduling'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's API has had no running pod since its manifest was rewritten. It handles payments, so it must run on the node that is set aside for that, and nothing else may.",
  app: bookshop,
  faults: [fault],
  background,
  track: { id: 'control-plane', position: 1 },
  nodes: 3,
  checkCause: 'not-ready',
} satisfies Scenario;
