import { readFileSync } from 'node:fs';
import type { Kube, KubeObject } from '../../kit/objects.ts';
import { waitFor } from '../../kit/poll.ts';
import { exit, Problem } from '../../kit/problem.ts';
import { programMap } from '../../kit/program.ts';
import { readManifests } from '../../kit/yaml.ts';
import { tolerate } from '../../kube/api.ts';
import { workloadFile } from '../images.ts';
import { backstageOf, type Lease, ownerLabel, type Tenancy } from './record.ts';

/** The namespace, if it exists. One of that name that this lease did not make is an error. */
async function ours(kube: Kube, { owner }: Lease, name: string): Promise<KubeObject | undefined> {
  const found = await kube.get('Namespace', name);
  if (!found || found.metadata.labels?.[ownerLabel] === owner) return found;
  throw new Problem(
    `Namespace ${name} is not faultdrill's, and is left as it is.`,
    'Run `faultdrill down`, and start again.',
    exit.usage,
  );
}

/** Several teams make the backstage at once, so all of this may already have been done. */
async function make(kube: Kube, lease: Lease, name: string, objects: KubeObject[]): Promise<void> {
  const labels = {
    [ownerLabel]: lease.owner,
    'app.kubernetes.io/managed-by': 'faultdrill',
    'pod-security.kubernetes.io/enforce': 'baseline',
  };
  await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }).catch(tolerate(409));
  await ours(kube, lease, name);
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

export async function removeNamespace(kube: Kube, lease: Lease, name: string): Promise<void> {
  if (!(await ours(kube, lease, name).catch(notOurs))) return;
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

export function makeBackstage(kube: Kube, tenancy: Tenancy): Promise<void> {
  return make(kube, tenancy, backstageOf(tenancy), [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: tenancy.namespace } },
  ]);
}

/** A scenario with a quota of its own is about limits, and our defaults would mend its fault. */
export async function makeAfresh(kube: Kube, tenancy: Tenancy, hasOwnQuota: boolean): Promise<void> {
  const fence = readManifests(new URL('fence.yaml', import.meta.url), {
    account: tenancy.namespace,
    backstage: backstageOf(tenancy),
  });
  await removeNamespace(kube, tenancy, tenancy.namespace);
  await make(
    kube,
    tenancy,
    tenancy.namespace,
    fence.filter(({ metadata }) => !(hasOwnQuota && metadata.name === 'compute-share')),
  );
}
