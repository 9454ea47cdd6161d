import { inBookshop } from '../_apps/bookshop/app.ts';
import { fitsPolicies } from '../_shared/policies.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'policy-service-port',
  title: 'The caller is on the list, and still times out',
  level: 'intermediate',
  topics: ['networking', 'network-policy'],
  domains: ['network'],
  story: () =>
    "PAGE: The bookshop's requests have been hanging since its network rules were made stricter. Two people have checked that the web server may call the API. Monitoring shows no problem.",
  track: { id: 'networking', position: 100 },
  mystery: { pool: 'v2', layer: 142, parts: ['policy', 'target port'] },
  addable: {
    title: "Add NetworkPolicies that name the Service's port",
    fits: fitsPolicies,
    conflictsWith: ['default-deny', 'hidden-port', 'loopback-bind', 'headless-port', 'dropped-packets'],
  },
});
