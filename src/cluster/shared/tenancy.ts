import { readFile, rm } from 'node:fs/promises';
import type { Slot } from '../home.ts';
import { type Kubeconfig, writeKubeconfig } from '../kubeconfig.ts';
import { ownKubeconfig, playerKubeconfig } from '../record.ts';
import { slotsOf } from '../remove.ts';
import { type Landlord, landlordOf } from './lease.ts';
import { removeNamespace } from './namespaces.ts';
import { backstageOf, readTenancy, type Tenancy, tenancyFile } from './record.ts';

/** Writes kubeconfigs that hold a token for the one namespace, and nothing of the user's own credentials. */
export async function issueToken(slot: Slot, tenancy: Tenancy, { api, access }: Landlord): Promise<void> {
  const path = `/api/v1/namespaces/${backstageOf(tenancy)}/serviceaccounts/${tenancy.namespace}/token`;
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
  for (const file of [ownKubeconfig(slot), playerKubeconfig(slot)])
    await writeKubeconfig(file, config, tenancy.namespace);
}

/** Removes the slot's namespace, and the backstage too once no other slot shares it. */
export async function endTenancy(slot: Slot, tenancy: Tenancy): Promise<void> {
  const { kube } = landlordOf(tenancy);
  const isLast = !slotsOf(slot.home).some(
    (other) => other.name !== slot.name && readTenancy(other)?.owner === tenancy.owner,
  );
  const names = [tenancy.namespace, ...(isLast ? [backstageOf(tenancy)] : [])];
  await Promise.all(names.map((name) => removeNamespace(kube, tenancy, name)));
  for (const file of [ownKubeconfig(slot), playerKubeconfig(slot), tenancyFile(slot)]) await rm(file, { force: true });
}

/** Sets every namespace going at once, since each takes seconds. `endTenancy` sees them gone. */
export async function giveNotice(tenancies: Tenancy[]): Promise<void> {
  await Promise.allSettled(tenancies.map(async (each) => removeNamespace(landlordOf(each).kube, each, each.namespace)));
}
