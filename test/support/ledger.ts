// A drill's ledger, for changes that are made to copies of its manifests.

import { isDeepStrictEqual } from 'node:util';
import { placed } from '../../src/api/namespaces.ts';
import { brokenFieldsOf } from '../../src/drill/changes/broken-fields.ts';
import { comparable } from '../../src/drill/changes/objects.ts';
import { entriesOf } from '../../src/drill/ledger/ledger.ts';
import { titleOf, versionsOf } from '../../src/kube/kinds.ts';
import { planFor } from './drills.ts';

const pods = [{ metadata: { name: 'redis-1' }, spec: {}, status: { podIP: '10.244.0.7' } }];
const clusterScoped = /^(PersistentVolume|StorageClass|Namespace|Mutating|Validating|Cluster)/;

/** `change` gets a function that finds an object by its title, and the list of all of them. */
export function ledgerAfter(id, change, { seed = 0, isFixed = true } = {}) {
  const plan = planFor(id, seed);
  const { app, params, faults, prepared } = plan;
  const live = (objects) =>
    objects.map((each) => comparable(clusterScoped.test(each.kind) ? each : placed(each, params.namespace)));
  const [before, now] = [live(plan.objects), live(isFixed ? plan.desired.healthy : plan.objects)];
  for (const port of [...before, ...now].flatMap(({ spec }) => spec?.ports ?? [])) port.protocol ??= 'TCP';
  const find = (title) => now.find((object) => titleOf(object) === title);
  change(find, now);
  const changed = versionsOf(before, now).filter((each) => !isDeepStrictEqual(each.before, each.after));
  const fields = brokenFieldsOf(app, faults, prepared);
  const books = {
    ...{ app, namespace: params.namespace, desired: { ...plan.desired, cluster: undefined } },
    faults: faults.map((fault) => ({ ...fault, fields: fields.get(fault) })),
  };
  return { plan, now, changed, entries: entriesOf({ changed, now, pods }, books), outage: { objects: before } };
}

export const containerOf = (workload) => workload.spec.template.spec.containers[0];

export const without = (objects, object) => objects.splice(objects.indexOf(object), 1);
