import { readFile } from 'node:fs/promises';
import type { DrillDirectory } from '../../cluster/home.ts';
import { writeKubeconfig } from '../../cluster/kubeconfig.ts';
import { adminKubeconfig, playerKubeconfig } from '../../cluster/record.ts';
import { type Kubeconfig, readKubeconfig } from '../../kube/access.ts';
import { systemNamespaceOf, type TeamNamespace } from './record.ts';
import type { AdminClient } from './shared-cluster.ts';

/** Writes kubeconfigs with a token for the team's namespace. They contain none of the user's own credentials. */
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
  const { server, caData, caFile, skipTLSVerify, tlsServerName, proxyUrl } = access.cluster;
  const cluster = {
    server,
    'certificate-authority-data': caFile ? await readFile(caFile, 'base64') : caData,
    'insecure-skip-tls-verify': skipTLSVerify,
    'tls-server-name': tlsServerName,
    'proxy-url': proxyUrl,
  };
  const config: Kubeconfig = { clusters: [{ cluster }], users: [{ user: { token: status.token } }] };
  for (const file of [adminKubeconfig(directory), playerKubeconfig(directory)])
    await writeKubeconfig(file, config, teamNamespace.namespace);
}

/** Whether the directory's token has used half of its life. A cluster may grant less time than was asked for. */
export async function isTokenOld(directory: DrillDirectory): Promise<boolean> {
  const { token } = readKubeconfig(adminKubeconfig(directory)).users[0].user as { token: string };
  const { iat, exp } = JSON.parse(String(Buffer.from(token.split('.')[1] ?? '', 'base64url')));
  return Date.now() / 1000 > (iat + exp) / 2;
}
