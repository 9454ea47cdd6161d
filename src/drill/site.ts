import { attach, type Cluster, type NodeShell } from '../cluster/cluster.ts';
import { engine } from '../cluster/engine.ts';
import type { Slot } from '../cluster/home.ts';
import { nodeName, readCluster } from '../cluster/record.ts';
import type { Landlord } from '../cluster/shared/lease.ts';
import { readTenancy, type Tenancy } from '../cluster/shared/record.ts';
import type { Kube } from '../kit/objects.ts';
import type { Api } from '../kube/api.ts';
import { noDrill } from './current.ts';

/** Where a drill runs: on a cluster of its own, or in a namespace of the user's. */
export type Site = { slot: Slot; api: Api; kube: Kube; node: NodeShell } & (
  | { cluster: Cluster; tenancy?: undefined }
  | { tenancy: Tenancy; landlord: Landlord; cluster?: undefined }
);

export const onCluster = (cluster: Cluster): Site => ({
  slot: cluster.slot,
  api: cluster.api,
  kube: cluster.kube,
  node: cluster.node,
  cluster,
});

export async function inNamespace(slot: Slot, tenancy: Tenancy): Promise<Site & { landlord: Landlord }> {
  // This loads the client library, which a drill on kind never pays for.
  const landlord = (await import('../cluster/shared/lease.ts')).landlordOf(tenancy);
  const node = () => Promise.reject(new Error('A drill on a shared cluster has no node.'));
  return { slot, api: landlord.api, kube: landlord.kube, node, tenancy, landlord };
}

export async function siteOf(slot: Slot): Promise<Site> {
  const [tenancy, record] = [readTenancy(slot), readCluster(slot)];
  if (tenancy) return inNamespace(slot, tenancy);
  if (!record) throw noDrill(slot);
  return onCluster(await attach(slot, record));
}

export const kubectlOf = ({ cluster, tenancy }: Site): string =>
  cluster?.tools.kubectl ?? tenancy?.kubectl ?? 'kubectl';

/** The slot's site, unless its node or namespace is known to be gone. One that merely does not answer may come back. */
export async function survivingSite(slot: Slot): Promise<Site | undefined> {
  if (!readTenancy(slot) && !readCluster(slot)) return undefined;
  const site = await siteOf(slot);
  if (site.tenancy)
    return (await site.kube.get('Namespace', site.tenancy.namespace).catch(() => 'unknown')) ? site : undefined;
  const running = await engine(site.cluster.tools, ['ps', '--format', '{{.Names}}']);
  return running.split('\n').includes(nodeName(slot)) ? site : undefined;
}
