import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { missingNamedPort } from './fault.ts';

export default {
  id: 'missing-named-port',
  title: 'Ready pods, and a Service that leads nowhere',
  level: 'beginner',
  minutes: 10,
  topics: ['services'],
  namespace: 'shop',
  story: () =>
    'PAGE: Baskets have been failing since the manifests were tidied up. The pods are Ready, and a colleague has already checked the labels twice.',
  app: (params) => shop(params, { name: 'basket' }),
  faults: [missingNamedPort],
} satisfies Scenario;
