// Two groups can have a kind of the same name, such as Istio's Gateway and the Gateway API's. So a kind is always
// compared together with its group.
import { type KubeObject, type ObjectOf, pluralOf } from './objects.ts';

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  verbs: string[];
}

type Typed = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** Kinds that every cluster serves, so that most commands need no discovery. A ! marks a kind with no namespace. */
export const builtInResources: Resource[] = Object.entries({
  v1: 'Pod Service ConfigMap Secret ServiceAccount Event ReplicationController ResourceQuota LimitRange PersistentVolumeClaim !PersistentVolume !Namespace !Node',
  'apps/v1': 'Deployment ReplicaSet StatefulSet DaemonSet',
  'batch/v1': 'Job CronJob',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'networking.k8s.io/v1': 'Ingress NetworkPolicy',
  'rbac.authorization.k8s.io/v1': 'Role RoleBinding !ClusterRole !ClusterRoleBinding',
  'authorization.k8s.io/v1': '!SelfSubjectAccessReview',
}).flatMap(([apiVersion, kinds]) =>
  kinds.split(' ').map((word) => {
    const kind = word.replace('!', '');
    return { apiVersion, kind, plural: pluralOf(kind), namespaced: kind === word, verbs: [] };
  }),
);

/** The core group has the empty name. */
export const groupOf = ({ apiVersion }: Typed): string => apiVersion.split('/').at(-2) ?? '';

const builtInGroups = new Map(builtInResources.map((resource) => [resource.kind, groupOf(resource)]));

/** The object's kind as `Kube` takes it. The group is added unless the kind is built in. */
export function groupKindOf(object: Typed): string {
  const group = groupOf(object);
  return group === (builtInGroups.get(object.kind) ?? '') ? object.kind : `${object.kind}.${group}`;
}

/** Whether the object is of this kind. A kind without a group means the built-in kind, or else any group. */
export function isKind<Kind extends string>(object: Typed, groupKind: Kind): object is ObjectOf<Kind> {
  const [kind = '', ...group] = groupKind.split('.');
  const wanted = group.length > 0 ? group.join('.') : builtInGroups.get(kind);
  return object.kind === kind && (wanted === undefined || wanted === groupOf(object));
}

/** Such as "Service catalog". No two objects of a namespace have the same title. */
export const titleOf = (object: KubeObject): string => `${groupKindOf(object)} ${object.metadata.name}`;

const isAnyOf = (kinds: string[]) => (object: Typed) => kinds.some((kind) => isKind(object, kind));

/** The kinds that can be an app's target. */
export const workloadKinds = ['Deployment', 'ReplicationController', 'StatefulSet', 'Pod', 'DaemonSet'];

/** Whether the object keeps pods running. */
export const isWorkload = isAnyOf(workloadKinds);

/** Whether the object is a workload, a Job or a CronJob. */
export const createsPods = isAnyOf([...workloadKinds, 'Job', 'CronJob']);

export const keyOf = (object: KubeObject): string => `${object.metadata.namespace ?? ''} ${titleOf(object)}`;

export interface Versions {
  /** The later of the two versions that exists. */
  object: KubeObject;
  before?: KubeObject;
  after?: KubeObject;
}

export function versionsOf(before: KubeObject[], after: KubeObject[]): Versions[] {
  const [old, now] = [before, after].map((objects) => new Map(objects.map((object) => [keyOf(object), object])));
  return [...new Map([...(old ?? []), ...(now ?? [])])].map(([key, object]) => ({
    object,
    before: old?.get(key),
    after: now?.get(key),
  }));
}
