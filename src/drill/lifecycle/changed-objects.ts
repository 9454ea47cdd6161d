// Finds what a player has changed. The audit log shows what was done inside a pod, or done and undone. But it does not
// have the requests of every identity, so the objects are compared with the start of the outage too.
import { isDeepStrictEqual } from 'node:util';
import type { AuditEntry } from '../../cluster/audit.ts';
import { groupOf, isKind, versionsOf } from '../../kube/kinds.ts';
import { type KubeObject, pluralOf } from '../../kube/objects.ts';
import { readAllObjects } from '../changes/objects.ts';
import type { RunningDrill } from '../running.ts';
import { type Outage, readOutage } from '../store/outage.ts';

type Change = Pick<AuditEntry, 'verb' | 'objectRef'> & { object?: KubeObject };

export interface ChangedObjects {
  /** The app's objects that were changed. */
  edited: KubeObject[];
  /** The player's own objects. No pod can have used them, so it is enough to delete them. */
  added: KubeObject[];
}

/** Returns undefined if anything was changed that cannot be put back by itself. */
export async function changedObjects(drill: RunningDrill): Promise<ChangedObjects | undefined> {
  const { plan, environment } = drill;
  const outage = readOutage(environment.directory);
  const isUnused = unusedIn(outage?.objects ?? []);
  const editedBy = (changes?: Change[]) => {
    const edited = changes
      ?.filter((change) => !isUnused(change))
      .map((change) =>
        change.objectRef?.namespace === plan.params.namespace ? changedBy(change, plan.objects) : undefined,
      );
    return edited?.every((object) => object !== undefined) ? edited : undefined;
  };
  const logged = editedBy(await environment.knownChanges());
  const found = logged && (await differences(drill, outage));
  const compared = editedBy(found);
  const added = found?.filter(isUnused).flatMap(({ object }) => object ?? []) ?? [];
  if (!logged || !compared || added.some(({ metadata }) => metadata.finalizers)) return undefined;
  return { edited: [...new Set([...logged, ...compared])], added };
}

/** An object of these resources has no effect on a pod, unless another object names it. */
const usedByName = ['configmaps', 'secrets', 'serviceaccounts', 'roles', 'clusterroles', 'priorityclasses', 'services'];

function unusedIn(objects: KubeObject[]): (change: Change) => boolean {
  const words = new Set(JSON.stringify(objects).split(/\\[nt]|[^\w-]+/));
  return ({ objectRef: { resource = '', name = '' } = {} }) =>
    usedByName.includes(resource) && /^[\w-]+$/.test(name) && !words.has(name);
}

/** How the objects differ from the start of the outage, as the requests that would have made them so. */
async function differences({ environment }: RunningDrill, outage?: Outage): Promise<Change[] | undefined> {
  const { objects, generated } = outage ?? {};
  if (!objects || !generated) return undefined;
  const now = await readAllObjects(environment);
  const written = versionsOf(objects, now.objects)
    .filter(({ before, after }) => !isDeepStrictEqual(before, after))
    .map(({ object, before, after }) => {
      const { name, namespace } = object.metadata;
      const objectRef = { apiGroup: groupOf(object), resource: pluralOf(object.kind), namespace, name };
      return { verb: before ? (after ? 'update' : 'delete') : 'create', objectRef, object };
    });
  const replaced = Object.keys({ ...generated, ...now.generated })
    .filter((key) => generated[key] !== now.generated[key])
    .map((key) => key.split(' '))
    .map(([namespace, _kind, name]) => ({ verb: 'update', objectRef: { resource: 'pods', namespace, name } }));
  return [...written, ...replaced];
}

/** No pod reads these kinds, so putting one back needs no new pod. */
export const isRouting = (object: KubeObject): boolean =>
  ['Service', 'Ingress', 'NetworkPolicy'].some((kind) => isKind(object, kind));
export const isDeployment = (object: KubeObject): boolean => isKind(object, 'Deployment');

/** The one object of the app that a request changed, if that object can be put back by itself. */
function changedBy({ verb, objectRef = {} }: Change, objects: KubeObject[]): KubeObject | undefined {
  const { apiGroup = '', resource, name, subresource } = objectRef;
  const isEdit = ['patch', 'update'].includes(verb);
  return objects.find((object) => {
    const isNamed = groupOf(object) === apiGroup && pluralOf(object.kind) === resource && object.metadata.name === name;
    if (!isDeployment(object)) return isRouting(object) && isNamed && isEdit && !subresource;
    const isOwnPod = resource === 'pods' && isCreatedBy(object, name) && (verb !== 'create' || subresource);
    return isOwnPod || (isNamed && isEdit);
  });
}

/** A Deployment's ReplicaSets add a hash to its name, and their pods add five more characters. */
export const isCreatedBy = ({ metadata }: KubeObject, name = ''): boolean =>
  name.startsWith(metadata.name) && /^-[b-df-hj-np-tv-z2-9]{6,10}(-\w{5})?$/.test(name.slice(metadata.name.length));
