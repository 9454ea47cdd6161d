import { readFileSync } from 'node:fs';
import { readManifests } from '../../api/yaml.ts';
import { workloadFile } from '../../cluster/images/images.ts';
import { tolerate } from '../../kube/api.ts';
import type { Kube, KubeObject } from '../../kube/objects.ts';
import { waitFor } from '../../util/poll.ts';
import { exit, Problem } from '../../util/problem.ts';
import { programMap } from '../../workload/mount.ts';
import { ownerLabel, type SharedCluster, systemNamespaceOf, type TeamNamespace } from './record.ts';

/** The namespace, if it exists. One of that name that this lease did not make is an error. */
async function ours(kube: Kube, { owner }: SharedCluster, name: string): Promise<KubeObject | undefined> {
  const found = await kube.get('Namespace', name);
  if (!found || found.metadata.labels?.[ownerLabel] === owner) return found;
  throw new Problem(
    `Namespace ${name} is not faultdrill's, and is left as it is.`,
    'Run `faultdrill down`, and start again.',
    exit.usage,
  );
}

/** Several teams make the backstage at once, so all of this may already have been done. */
async function make(kube: Kube, sharedCluster: SharedCluster, name: string, objects: KubeObject[]): Promise<void> {
  const labels = {
    [ownerLabel]: sharedCluster.owner,
    'app.kubernetes.io/managed-by': 'faultdrill',
    'pod-security.kubernetes.io/enforce': 'baseline',
  };
  await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }).catch(tolerate(409));
  await ours(kube, sharedCluster, name);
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
    // Until its controller has counted, a quota refuses everything.
    return account && quotas.every(({ status }) => JSON.stringify(status).includes('used'))
      ? undefined
      : 'it is not set up';
  });
}

export async function removeNamespace(kube: Kube, sharedCluster: SharedCluster, name: string): Promise<void> {
  if (!(await ours(kube, sharedCluster, name).catch(notOurs))) return;
  await kube.remove('Namespace', name).catch(tolerate(409));
  await waitFor(
    `namespace ${name} to go`,
    async () => {
      if (!(await kube.get('Namespace', name))) return undefined;
      // Neither a grace period nor a player's finalizer may hold it up.
      const kinds = ['Pod', 'Service', 'ConfigMap', 'Secret', 'Deployment', 'ReplicaSet', 'Job', 'Ingress'];
      for (const { kind, metadata } of (await Promise.all(kinds.map((each) => kube.in(name).list(each)))).flat()) {
        if (metadata.finalizers) await kube.in(name).patch(kind, metadata.name, { metadata: { finalizers: null } });
        if (kind === 'Pod') await kube.in(name).remove(kind, metadata.name);
      }
      return 'it is still being emptied';
    },
    180,
    1000,
  );
}

function notOurs(error: unknown): undefined {
  if (error instanceof Problem && error.status === exit.usage) return undefined;
  throw error;
}

export function makeBackstage(kube: Kube, teamNamespace: TeamNamespace): Promise<void> {
  return make(kube, teamNamespace, systemNamespaceOf(teamNamespace), [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: teamNamespace.namespace } },
  ]);
}

/** A scenario with a quota of its own is about limits, and our defaults would mend its fault. */
export async function makeAfresh(kube: Kube, teamNamespace: TeamNamespace, hasOwnQuota: boolean): Promise<void> {
  const fence = readManifests(new URL('tenant-policy.yaml', import.meta.url), {
    account: teamNamespace.namespace,
    backstage: systemNamespaceOf(teamNamespace),
  });
  await removeNamespace(kube, teamNamespace, teamNamespace.namespace);
  await make(
    kube,
    teamNamespace,
    teamNamespace.namespace,
    fence.filter(({ metadata }) => !(hasOwnQuota && metadata.name === 'compute-share')),
  );
}
