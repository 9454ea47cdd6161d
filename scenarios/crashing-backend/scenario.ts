import type { Scenario } from '../../src/api/index.ts';
import { shop } from '../_apps/shop.ts';
import { crashingBackend } from './fault.ts';

export default {
  id: 'crashing-backend',
  title: "It works for a moment, then it doesn't",
  level: 'beginner',
  minutes: 10,
  topics: ['workloads'],
  namespace: 'shop',
  story: () =>
    'PAGE: Prices come and go on the storefront, and mostly they are gone. The last person on call restarted the pricing service, saw it answer, and closed the page. It has fired again.',
  app: (params) => shop(params, { name: 'pricing', replicas: 1 }),
  faults: [crashingBackend],
} satisfies Scenario;
