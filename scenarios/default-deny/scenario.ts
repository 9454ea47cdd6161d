import { bookshop, inBookshop } from '../_apps/bookshop/app.ts';
import { fitsPolicies } from '../_shared/policies.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'default-deny',
  title: 'It works from monitoring, but not from next door',
  level: 'intermediate',
  topics: ['networking', 'network-policy'],
  domains: ['network'],
  story: () =>
    "PAGE: The bookshop's requests have been hanging and then failing since the security team's review of the namespace. Monitoring reaches every part of the app, and shows no problem.",
  app: (params) => bookshop(params, { target: ['api', 'postgres', 'redis'] }),
  track: { id: 'networking', position: 90 },
  mystery: { pool: 'v2', layer: 140, parts: ['policy', 'target port'] },
  addable: {
    title: 'Add NetworkPolicies that leave the caller out',
    fits: fitsPolicies,
    conflictsWith: ['policy-service-port', 'hidden-port', 'loopback-bind', 'headless-port', 'dropped-packets'],
  },
});
