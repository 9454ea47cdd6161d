import type { Scenario } from '../src/kit/index.ts';
import { shop } from './apps/shop.ts';
import { missingNamedPort } from './faults/missing-named-port.ts';

export default {
  id: 'missing-named-port',
  title: 'Ready pods, and a Service that leads nowhere',
  level: 'beginner',
  minutes: 10,
  topics: ['services'],
  namespace: 'shop',
  story: () =>
    'PAGE: Baskets have been failing since the manifests were tidied up. The pods are Ready, and a colleague has already checked the labels twice.',
  app: (setting) => shop(setting, { name: 'basket' }),
  faults: [missingNamedPort],
} satisfies Scenario;
