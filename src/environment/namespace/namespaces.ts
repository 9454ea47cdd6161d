import { readFileSync } from 'node:fs';
import { readManifests } from '../../api/yaml.ts';
import { listMetadata, removableResources } from '../../cluster/baseline/snapshot.ts';
import { workloadFile } from '../../cluster/images/images.ts';
import type { Api } from '../../kube/api.ts';
import { type Condition, hasCondition, type Kube, type KubeObject, tolerate } from '../../kube/objects.ts';
import { waitFor } from '../../util/poll.ts';
import { exit, Problem, UsageProblem } from '../../util/problem.ts';
import { programMap } from '../../workload/mount.ts';
import { isolationPolicies, terminalPolicy } from './isolation.ts';
import { ownerLabel, type SharedCluster, systemNamespaceOf, type TeamNamespace } from './record.ts';
import type { AdminClient } from './shared-cluster.ts';

/** Returns the namespace if it exists. It throws if the namespace has another owner. */
async function findOwnNamespace(kube: Kube, { owner }: SharedCluster, name: string): Promise<KubeObject | undefined> {
  const found = await kube.get('Namespace', name);
  if (!found || found.metadata.labels?.[ownerLabel] === owner) return found;
  throw new UsageProblem(
    `Namespace ${name} is not faultdrill's, and is left as it is.`,
    'Run `faultdrill down`, and start again.',
  );
}

/** Several teams create the system namespace at the same time, so every object may already exist. */
async function createNamespace(
  kube: Kube,
  sharedCluster: SharedCluster,
  name: string,
  objects: KubeObject[],
): Promise<void> {
  const labels = {
    [ownerLabel]: sharedCluster.owner,
    'app.kubernetes.io/managed-by': 'faultdrill',
    'pod-security.kubernetes.io/enforce': 'baseline',
  };
  await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }).catch(tolerate(409));
  await findOwnNamespace(kube, sharedCluster, name);
  const program = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: programMap },
    data: { 'main.mjs': readFileSync(workloadFile, 'utf8') },
  };
  await Promise.all([program, ...objects].map((object) => kube.in(name).create(object).catch(tolerate(409))));
  await waitFor(`namespace ${name}`, async () => {
    const [account, quotas] = await Promise.all([
      kube.in(name).get('ServiceAccount', 'default'),
      kube.in(name).list('ResourceQuota'),
    ]);
    // A quota refuses every object until its controller has counted the usage.
    return account && quotas.every(({ status }) => JSON.stringify(status).includes('used'))
      ? undefined
      : 'it is not set up';
  });
}

type Client = Pick<AdminClient, 'api' | 'kube'>;

export async function removeNamespace(
  { api, kube }: Client,
  sharedCluster: SharedCluster,
  name: string,
): Promise<void> {
  if (!(await findOwnNamespace(kube, sharedCluster, name).catch(skipOtherOwner))) return;
  await kube.remove('Namespace', name).catch(tolerate(409));
  const obstacle = async () => {
    const live = await kube.get('Namespace', name);
    if (!live) return undefined;
    // Grace periods would delay the removal, and a player's finalizers would block it.
    for (const { metadata } of await kube.in(name).list('Pod')) await kube.in(name).remove('Pod', metadata.name);
    const { conditions } = (live.status ?? {}) as { conditions?: Condition[] };
    if (hasCondition(conditions, 'NamespaceFinalizersRemaining')) await removeFinalizers(api, name);
    return 'it is still being emptied';
  };
  await waitFor(`namespace ${name} to go`, obstacle, 180, 1000);
}

async function removeFinalizers(api: Api, namespace: string): Promise<void> {
  const resources = (await removableResources(api)).filter(({ namespaced }) => namespaced);
  for (const { path, metadata } of await listMetadata(api, resources, namespace))
    if (metadata.finalizers)
      await api(path, { method: 'PATCH', body: { metadata: { finalizers: null } } }).catch(tolerate(404));
}

function skipOtherOwner(error: unknown): undefined {
  if (error instanceof Problem && error.status === exit.usage) return undefined;
  throw error;
}

export function createSystemNamespace(kube: Kube, teamNamespace: TeamNamespace): Promise<void> {
  return createNamespace(kube, teamNamespace, systemNamespaceOf(teamNamespace), [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: teamNamespace.namespace } },
    terminalPolicy,
  ]);
}

/** Replaces the team's namespace with an empty one that has the tenant policy. */
export async function recreateTeamNamespace(
  client: Client,
  teamNamespace: TeamNamespace,
  objects: KubeObject[],
): Promise<void> {
  // A scenario with its own quota is about limits, and our default limits would fix its fault.
  const hasOwnQuota = objects.some(({ kind }) => kind === 'ResourceQuota');
  const tenantPolicy = readManifests(new URL('tenant-policy.yaml', import.meta.url), {
    account: teamNamespace.namespace,
    systemNamespace: systemNamespaceOf(teamNamespace),
  });
  await removeNamespace(client, teamNamespace, teamNamespace.namespace);
  await createNamespace(client.kube, teamNamespace, teamNamespace.namespace, [
    ...tenantPolicy.filter(({ metadata }) => !(hasOwnQuota && metadata.name === 'compute-share')),
    ...isolationPolicies(objects, teamNamespace.namespace, systemNamespaceOf(teamNamespace)),
  ]);
}
