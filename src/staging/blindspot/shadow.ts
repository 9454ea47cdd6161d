import type { Service } from '../../kube/objects.ts';
import type { Staging } from '../reach.ts';
import type { Entry } from './journal.ts';
import { makeKeeper, type Subject } from './subject.ts';

export const shadowName = (service: string, runId: string): string =>
  `${service.slice(0, 46).replace(/-$/, '')}-shadow-${runId}`;

/** A second Service on the same pods, which nobody calls. It has none of the original's labels, so nothing adopts it. */
export async function makeShadow(
  staging: Staging,
  entry: Entry,
  original: Service,
  closed: number,
  seconds: number,
): Promise<Subject> {
  const kube = staging.kube.in(original.metadata.namespace ?? '');
  const name = shadowName(original.metadata.name, staging.runId);
  const { selector, ipFamilies, ports = [] } = original.spec;
  const copied = ports.map(({ nodePort: _nodePort, ...port }) => port);
  const metadata = { ...(await makeKeeper(staging, entry, 0, seconds)), name };
  await kube.create({ apiVersion: 'v1', kind: 'Service', metadata, spec: { selector, ipFamilies, ports: copied } });
  return {
    name,
    breakIt: () =>
      kube.patch('Service', name, { spec: { ports: copied.map((port) => ({ ...port, targetPort: closed })) } }),
    async lapse() {
      const live = await kube.get('Service', name);
      return live?.spec.ports?.every(({ targetPort }) => targetPort === closed)
        ? undefined
        : 'Something removed or changed the shadow Service.';
    },
  };
}
