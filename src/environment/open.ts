import { attach, type Cluster, type NodeShell } from '../cluster/cluster.ts';
import { engine } from '../cluster/engine.ts';
import type { DrillDirectory } from '../cluster/home.ts';
import { nodeName, readCluster } from '../cluster/record.ts';
import { noDrill } from '../drill/store/current.ts';
import type { Api } from '../kube/api.ts';
import type { Kube } from '../kube/objects.ts';
import { readTeamNamespace, type TeamNamespace } from './namespace/record.ts';
import type { AdminClient } from './namespace/shared-cluster.ts';

/** Where a drill runs: on a cluster of its own, or in a namespace of the user's. */
export type Site = { directory: DrillDirectory; api: Api; kube: Kube; node: NodeShell } & (
  | { cluster: Cluster; teamNamespace?: undefined }
  | { teamNamespace: TeamNamespace; admin: AdminClient; cluster?: undefined }
);

export const onCluster = (cluster: Cluster): Site => ({
  directory: cluster.directory,
  api: cluster.api,
  kube: cluster.kube,
  node: cluster.node,
  cluster,
});

export async function inNamespace(
  directory: DrillDirectory,
  teamNamespace: TeamNamespace,
): Promise<Site & { admin: AdminClient }> {
  // This loads the client library, which a drill on kind never pays for.
  const admin = (await import('./namespace/shared-cluster.ts')).adminClientOf(teamNamespace);
  const node = () => Promise.reject(new Error('A drill on a shared cluster has no node.'));
  return { directory, api: admin.api, kube: admin.kube, node, teamNamespace, admin };
}

export async function siteOf(directory: DrillDirectory): Promise<Site> {
  const [teamNamespace, record] = [readTeamNamespace(directory), readCluster(directory)];
  if (teamNamespace) return inNamespace(directory, teamNamespace);
  if (!record) throw noDrill(directory);
  return onCluster(await attach(directory, record));
}

export const kubectlOf = ({ cluster, teamNamespace }: Site): string =>
  cluster?.tools.kubectl ?? teamNamespace?.kubectl ?? 'kubectl';

/** The slot's site, unless its node or namespace is known to be gone. One that merely does not answer may come back. */
export async function survivingSite(directory: DrillDirectory): Promise<Site | undefined> {
  if (!readTeamNamespace(directory) && !readCluster(directory)) return undefined;
  const site = await siteOf(directory);
  if (site.teamNamespace)
    return (await site.kube.get('Namespace', site.teamNamespace.namespace).catch(() => 'unknown')) ? site : undefined;
  const running = await engine(site.cluster.tools, ['ps', '--format', '{{.Names}}']);
  return running.split('\n').includes(nodeName(directory)) ? site : undefined;
}
