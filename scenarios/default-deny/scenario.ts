import type { Scenario } from 'faultdrill';
import { bookshop } from '../_apps/bookshop/app.ts';
import { background } from '../_shared/background.ts';
import { domains } from '../_shared/domains.ts';
import { fitsPolicies } from '../_shared/policies.ts';
import { fault } from './fault.ts';

export default {
  id: 'default-deny',
  title: 'It works from monitoring, but not from next door',
  level: 'intermediate',
  minutes: 15,
  topics: ['networking', 'network-policy'],
  domains: domains('network'),
  namespace: 'bookshop',
  story: () =>
    "PAGE: The bookshop's requests have been hanging and then failing since the security team's review of the namespace. Monitoring reaches every part of the app, and shows no problem.",
  app: (params) => bookshop(params, { target: ['api', 'postgres', 'redis'] }),
  faults: [fault],
  background,
  track: { id: 'networking', position: 90 },
  mystery: { pool: 'v2', layer: 140, parts: ['policy', 'target port'] },
  addable: {
    title: 'Add NetworkPolicies that leave the caller out',
    fits: fitsPolicies,
    conflictsWith: ['policy-service-port', 'hidden-port', 'loopback-bind', 'headless-port', 'dropped-packets'],
  },
} satisfies Scenario;
