import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { drawSetting, kustomization } from '../_apps/bookshop/packaging.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'kustomize-patch-misses',
  title: 'Production behaves like a laptop',
  level: 'intermediate',
  topics: ['releases', 'kustomize'],
  domains: ['packaging'],
  story: () =>
    "PAGE: The bookshop has answered with errors since this morning's deploy, which printed no error. Other teams deploy the same repository to their own environments.",
  app: (params) => ({
    ...bookshop(params, { repository: true }),
    packaging: kustomization(params, drawSetting(params)),
  }),
  track: { id: 'releases', position: 60 },
});
