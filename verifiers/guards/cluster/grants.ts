// Finds RBAC permissions that are wider than any that the cluster or the scenario gave.
import type { DrillContext } from '../../../src/api/app.ts';
import { isKind, titleOf } from '../../../src/kube/kinds.ts';
import { type KubeObject, tolerate } from '../../../src/kube/objects.ts';
import { type Objection, objectTo, refTo } from '../difference.ts';

interface Rule {
  verbs?: string[];
  resources?: string[];
  resourceNames?: string[];
}

interface Binding extends KubeObject {
  roleRef: { kind: string; name: string };
  subjects?: { kind: string; name: string; namespace?: string }[];
}

const writes = ['create', 'update', 'patch', 'delete', 'deletecollection'];
const workloads = ['pods', 'pods/exec', 'deployments', 'daemonsets', 'statefulsets', 'replicasets', 'jobs', 'cronjobs'];
const rbac = ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'];

const allows = (verbs: string[], resources: string[]) => (rule: Rule) =>
  !rule.resourceNames?.length &&
  [...verbs, '*'].some((verb) => rule.verbs?.includes(verb)) &&
  [...resources, '*'].some((resource) => rule.resources?.includes(resource));

/** The widest comes first. */
const powers = new Map<string, { words: string; isIn(rule: Rule): boolean }>([
  ['all', { words: 'do anything', isIn: allows([], []) }],
  [
    'rbac',
    {
      words: 'change permissions',
      isIn: allows([...writes, 'bind', 'escalate', 'impersonate'], [...rbac, 'users', 'groups']),
    },
  ],
  ['secrets', { words: 'read every Secret', isIn: allows(['get', 'list', 'watch'], ['secrets']) }],
  ['workloads', { words: 'change workloads', isIn: allows(writes, workloads) }],
  ['nodes', { words: 'change nodes', isIn: allows(writes, ['nodes', 'nodes/proxy']) }],
]);
const everyone = /^system:(anonymous|unauthenticated|authenticated|serviceaccounts)$/;

interface Grant {
  binding: Binding;
  subject: string;
  /** A key of `powers`, or the role that everyone may use. */
  power: string;
  /** It is missing for the whole cluster. */
  namespace?: string;
}

function grantsIn(objects: KubeObject[], defaultNamespace: string, roles = objects): Grant[] {
  const namespaceOf = ({ kind, metadata }: KubeObject) =>
    kind.startsWith('Cluster') ? undefined : (metadata.namespace ?? defaultNamespace);
  const bindings = objects.filter((each) => isKind(each, 'RoleBinding') || isKind(each, 'ClusterRoleBinding'));
  return (bindings as Binding[]).flatMap((binding) => {
    const { roleRef, subjects = [] } = binding;
    const namespace = namespaceOf(binding);
    const role = roles.find(
      (each) =>
        isKind(each, roleRef.kind) &&
        each.metadata.name === roleRef.name &&
        [undefined, namespace].includes(namespaceOf(each)),
    );
    const rules = (role?.rules ?? []) as Rule[];
    return subjects.flatMap(({ kind, name, namespace: home = namespace }) => {
      const subject = kind === 'ServiceAccount' ? `${kind} ${home}/${name}` : `${kind} ${name}`;
      const held = [...powers].filter(([, { isIn }]) => rules.some(isIn)).map(([power]) => power);
      if (everyone.test(name) && rules.length > 0) held.push(`${roleRef.kind}/${roleRef.name}`);
      return held.map((power) => ({ binding, subject, power, namespace }));
    });
  });
}

/** `known` has sets of objects whose permissions are accepted. `baseline` has the cluster's own roles and bindings. */
export async function grantDifferences(
  { kube, namespace, shared }: DrillContext,
  known: KubeObject[][],
  baseline: KubeObject[],
): Promise<Objection[]> {
  const list = async (kind: string, within = namespace) =>
    (await kube.in(within).list(kind).catch(tolerate(403))) ?? [];
  // The empty namespace lists them all.
  const scope = shared ? namespace : '';
  const kinds = ['Role', 'RoleBinding', 'ClusterRole', ...(shared ? [] : ['ClusterRoleBinding'])];
  const live = (await Promise.all(kinds.map((kind) => list(kind, scope)))).flat();

  const accepted = [baseline, ...known].flatMap((objects) =>
    grantsIn(objects, namespace, [...objects, ...baseline, ...live]),
  );
  const isAccepted = (grant: Grant) =>
    accepted.some(
      (other) =>
        other.subject === grant.subject &&
        other.power === grant.power &&
        [undefined, grant.namespace].includes(other.namespace),
    );
  // On a shared cluster, the team's own account and the cluster's administrators have bindings in the namespace too.
  const matters = ({ subject }: Grant) => !shared || subject.includes(` ${namespace}/`) || subject.includes(' system:');
  const added = grantsIn(live, namespace).filter((grant) => matters(grant) && !isAccepted(grant));
  return added
    .filter((grant) => grant === added.find(({ binding }) => binding === grant.binding))
    .map(({ binding, subject, power }) =>
      objectTo(
        refTo(binding),
        ['subjects', subject],
        `${titleOf(binding)} now lets ${subject} ${powers.get(power)?.words ?? `use ${binding.roleRef.kind} ${binding.roleRef.name}`}.`,
        { after: power },
      ),
    );
}
