import { readFile, rm } from 'node:fs/promises';
import type { DrillDirectory } from '../../cluster/home.ts';
import { type Kubeconfig, writeKubeconfig } from '../../cluster/kubeconfig.ts';
import { ownKubeconfig, playerKubeconfig } from '../../cluster/record.ts';
import { drillDirectories } from '../../cluster/remove.ts';
import { removeNamespace } from './namespaces.ts';
import { readTeamNamespace, systemNamespaceOf, type TeamNamespace, teamNamespaceFile } from './record.ts';
import { type AdminClient, adminClientOf } from './shared-cluster.ts';

/** Writes kubeconfigs that hold a token for the one namespace, and nothing of the user's own credentials. */
export async function issueToken(
  directory: DrillDirectory,
  teamNamespace: TeamNamespace,
  { api, access }: AdminClient,
): Promise<void> {
  const path = `/api/v1/namespaces/${systemNamespaceOf(teamNamespace)}/serviceaccounts/${teamNamespace.namespace}/token`;
  const { status } = await api<{ status: { token: string } }>(path, {
    method: 'POST',
    body: { spec: { expirationSeconds: 86_400 } },
  });
  const { server, caData, caFile, skipTLSVerify, tlsServerName, proxyUrl } = access.config.getCurrentCluster() ?? {};
  const cluster = {
    server,
    'certificate-authority-data': caFile ? await readFile(caFile, 'base64') : caData,
    'insecure-skip-tls-verify': skipTLSVerify,
    'tls-server-name': tlsServerName,
    'proxy-url': proxyUrl,
  };
  const config: Kubeconfig = { clusters: [{ cluster }], users: [{ user: { token: status.token } }] };
  for (const file of [ownKubeconfig(directory), playerKubeconfig(directory)])
    await writeKubeconfig(file, config, teamNamespace.namespace);
}

/** Removes the slot's namespace, and the backstage too once no other slot shares it. */
export async function endTenancy(directory: DrillDirectory, teamNamespace: TeamNamespace): Promise<void> {
  const { kube } = adminClientOf(teamNamespace);
  const isLast = !drillDirectories(directory.home).some(
    (other) => other.name !== directory.name && readTeamNamespace(other)?.owner === teamNamespace.owner,
  );
  const names = [teamNamespace.namespace, ...(isLast ? [systemNamespaceOf(teamNamespace)] : [])];
  await Promise.all(names.map((name) => removeNamespace(kube, teamNamespace, name)));
  for (const file of [ownKubeconfig(directory), playerKubeconfig(directory), teamNamespaceFile(directory)])
    await rm(file, { force: true });
}

/** Sets every namespace going at once, since each takes seconds. `endTenancy` sees them gone. */
export async function giveNotice(teamNamespaces: TeamNamespace[]): Promise<void> {
  await Promise.allSettled(
    teamNamespaces.map(async (each) => removeNamespace(adminClientOf(each).kube, each, each.namespace)),
  );
}
