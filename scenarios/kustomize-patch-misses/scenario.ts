import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { drawSetting, kustomization } from '../_apps/bookshop/packaging.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fault } from './fault.ts';

export default {
  id: 'kustomize-patch-misses',
  title: 'Production behaves like a laptop',
  level: 'intermediate',
  minutes: 15,
  topics: ['releases', 'kustomize'],
  domains: domains('packaging'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop has answered with errors since this morning's deploy, which printed no error. Other teams deploy the same repository to their own environments.",
  app: (params) => ({
    ...bookshop(params, { repository: true }),
    packaging: kustomization(params, drawSetting(params)),
  }),
  faults: [fault],
  background,
  track: { id: 'releases', position: 60 },
} satisfies Scenario;
