import { isDeepStrictEqual } from 'node:util';
import type { Verifier } from '../../src/api/app.ts';
import { isSubset } from '../../src/api/subset.ts';
import { groupKindOf, isKind } from '../../src/kube/kinds.ts';
import { ApiError, type Kube, type KubeObject, tolerate } from '../../src/kube/objects.ts';
import { guard } from '../combinators.ts';

/** The objects of other teams still exist, with the content that they were deployed with. */
export function othersKept(objects: KubeObject[]): Verifier {
  return guard('kept', "Other teams' changes and safeguards are kept", async (context) => {
    for (const object of objects) {
      const { kind, metadata } = object;
      const kube = context.kube.in(metadata.namespace ?? context.namespace);
      const live = await kube.get(groupKindOf(object), metadata.name).catch(tolerate(404));
      const whose = `${kind} ${metadata.name} belongs to the ${metadata.labels?.team} team`;
      if (!live || live.metadata.deletionTimestamp) return `${whose}, and it is gone.`;
      const isKept = (await isUnchanged(kube, live, object)) && !(await hasNewFields(kube, live, object));
      if (!isKept) return `${whose}, and it was changed.`;
    }
    return undefined;
  });
}

const contentOf = ({ apiVersion: _version, metadata: _metadata, status: _status, ...content }: KubeObject) => content;

/**
 * The API server stores some fields in another form than a manifest has them. For example, `stringData` becomes `data`,
 * `cpu: 0.5` becomes "500m", and `false` is left out. So it is asked whether writing the manifest would change anything.
 */
async function isUnchanged(kube: Kube, live: KubeObject, deployed: KubeObject): Promise<boolean> {
  if (isSubset(live, contentOf(deployed))) return true;
  const { apiVersion, metadata } = deployed;
  // Admission adds volumes and tolerations to a Pod. A strategic patch keeps them, and a merge patch would remove them.
  const dryRun = (patch: object) =>
    kube.dryRunPatch(
      groupKindOf(deployed),
      metadata.name,
      { apiVersion, ...patch },
      { strategic: deployed.kind === 'Pod' },
    );
  try {
    const now = live.apiVersion === apiVersion ? live : await dryRun({});
    return isDeepStrictEqual(contentOf(await dryRun(contentOf(deployed))), contentOf(now));
  } catch (error) {
    // The patch would change a field that is immutable, so the object was created again with another value.
    if (error instanceof ApiError && error.code === 422) return false;
    throw error;
  }
}

/** No controller writes to these fields, so all that is in them comes from the manifest or is a default. */
const wholeFields: Record<string, string> = {
  ...Object.fromEntries(
    'Deployment StatefulSet DaemonSet CronJob Ingress NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget Service'
      .split(' ')
      .map((kind) => [kind, 'spec']),
  ),
  ValidatingAdmissionPolicy: 'spec',
  ValidatingAdmissionPolicyBinding: 'spec',
  MutatingAdmissionPolicy: 'spec',
  MutatingAdmissionPolicyBinding: 'spec',
  ValidatingWebhookConfiguration: 'webhooks',
};

/** A new field can switch an object off, as `suspend` does to a CronJob and `scopes` to a ResourceQuota. */
async function hasNewFields(kube: Kube, live: KubeObject, deployed: KubeObject): Promise<boolean> {
  const field = Object.entries(wholeFields).find(([kind]) => isKind(deployed, kind))?.[1];
  const wasEdited = live.metadata.managedFields?.some(
    ({ manager, subresource, time }) =>
      manager?.startsWith('kubectl') &&
      subresource !== 'status' &&
      (manager !== 'kubectl-client-side-apply' || time !== live.metadata.creationTimestamp),
  );
  if (!field || !wasEdited || live.apiVersion !== deployed.apiVersion) return false;
  const replace = [{ op: 'replace', path: `/${field}`, value: deployed[field] }];
  const original = await kube.dryRunPatch(groupKindOf(deployed), deployed.metadata.name, replace).catch(tolerate(422));
  return !original || !isDeepStrictEqual(withoutRestarts(original[field]), withoutRestarts(live[field]));
}

/** A restart adds an annotation to the pod template, and an autoscaler may set the replicas. */
const withoutRestarts = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (key, each) => (['annotations', 'replicas'].includes(key) ? undefined : each)));
