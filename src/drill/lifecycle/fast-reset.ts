import type { AuditEntry } from '../../cluster/audit.ts';
import { changesSinceBaseline } from '../../cluster/baseline/baseline.ts';
import { systemObstacle } from '../../cluster/health.ts';
import { type KubeObject, pluralOf } from '../../kube/objects.ts';
import { waitFor } from '../../util/poll.ts';
import type { RunningDrill } from '../running.ts';
import { deployWorkloads } from './apply.ts';

/** No pod reads these, so putting one back needs no new pod. */
const isWiring = ({ kind }: KubeObject): boolean => ['Service', 'Ingress', 'NetworkPolicy'].includes(kind);

/** The one object of the app that a request changed, if it can be put back by itself. */
function touchedBy(
  { verb, objectRef: { resource, name, subresource } = {} }: AuditEntry,
  objects: KubeObject[],
): KubeObject | undefined {
  const isEdit = ['patch', 'update'].includes(verb);
  return objects.find((object) => {
    const isNamed = pluralOf(object.kind) === resource && object.metadata.name === name;
    if (object.kind !== 'Deployment') return isWiring(object) && isNamed && isEdit && !subresource;
    const isOwnPod = resource === 'pods' && isMadeBy(object, name) && (verb !== 'create' || subresource);
    return isOwnPod || (isNamed && isEdit);
  });
}

/** A Deployment's ReplicaSets add a hash to its name, and their pods five characters more. */
const isMadeBy = ({ metadata }: KubeObject, name = ''): boolean =>
  name.startsWith(metadata.name) && /^-[b-df-hj-np-tv-z2-9]{6,10}(-\w{5})?$/.test(name.slice(metadata.name.length));

/**
 * A reset by difference: the wiring is put back, the Deployments that were touched are made anew, and all other pods stay.
 * Returns false, having changed nothing, where more than that may have happened. `begin` is called before any change.
 */
export async function mendInPlace(drill: RunningDrill, begin: () => void): Promise<boolean> {
  const { plan, context, site } = drill;
  if (!site.cluster || plan.app.prepare || plan.faults.some((fault) => fault.beforeWorkloads || fault.inject))
    return false;
  const [changes, obstacle] = await Promise.all([changesSinceBaseline(site.cluster), systemObstacle(site.kube)]);
  const touched = changes?.map(
    (change) => change.objectRef?.namespace === context.namespace && touchedBy(change, plan.objects),
  );
  if (obstacle || !touched?.every(Boolean)) return false;

  begin();
  const remade = plan.objects.filter((object) => object.kind === 'Deployment' && touched.includes(object));
  await Promise.all([
    ...plan.objects.filter(isWiring).map((object) => context.kube.apply(object)),
    ...remade.map((object) => removeWhole(drill, object)),
  ]);
  await deployWorkloads(
    drill,
    ({ kind, metadata }) => kind === 'Deployment' && remade.some((object) => object.metadata.name === metadata.name),
  );
  return true;
}

/** Pods go by name, since a player may have taken one out of its ReplicaSet. */
async function removeWhole({ context: { kube } }: RunningDrill, deployment: KubeObject): Promise<void> {
  await kube.remove('Deployment', deployment.metadata.name);
  const obstacle = async () => {
    const all = [...(await kube.list('ReplicaSet')), ...(await kube.list('Pod'))];
    const left = all.filter(({ metadata }) => isMadeBy(deployment, metadata.name));
    for (const { kind, metadata } of left) await kube.remove(kind, metadata.name);
    return left.length > 0 || (await kube.get('Deployment', deployment.metadata.name))
      ? 'it is still there'
      : undefined;
  };
  await waitFor(`${deployment.metadata.name} to go`, obstacle, 5, 20);
}
