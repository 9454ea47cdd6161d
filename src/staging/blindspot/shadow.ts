import type { Service } from '../../kube/objects.ts';
import type { ClusterConnection } from '../connection.ts';
import type { Fault } from './fault.ts';
import type { JournalEntry } from './journal.ts';
import { createOwnerJob } from './owner-job.ts';

export const shadowName = (service: string, id: string): string =>
  `${service.slice(0, 54 - id.length).replace(/-$/, '')}-shadow-${id}`;

/**
 * Creates a second Service that selects the same pods and has no clients. It gets none of the original's labels, so no
 * controller adopts it.
 */
export async function createShadow(
  cluster: ClusterConnection,
  entry: JournalEntry,
  original: Service,
  closed: number,
  owner: Parameters<typeof createOwnerJob>[2],
): Promise<Fault> {
  const kube = cluster.kube.in(original.metadata.namespace ?? '');
  const name = shadowName(original.metadata.name, cluster.runId);
  const { selector, ipFamilies, ports = [] } = original.spec;
  const copied = ports.map(({ nodePort: _nodePort, ...port }) => port);
  const metadata = { ...(await createOwnerJob(cluster, entry, owner)), name };
  await kube.create({ apiVersion: 'v1', kind: 'Service', metadata, spec: { selector, ipFamilies, ports: copied } });
  return {
    name,
    inject: () =>
      kube.patch('Service', name, { spec: { ports: copied.map((port) => ({ ...port, targetPort: closed })) } }),
    async lapse() {
      const live = await kube.get('Service', name);
      return live?.spec.ports?.every(({ targetPort }) => targetPort === closed)
        ? undefined
        : 'The shadow Service was deleted or changed during the run.';
    },
  };
}
