import { type DrillContext, fail, pass, type Request, type Verifier } from '../src/api/index.ts';
import { complaintAbout, type Expected, times } from './replies.ts';

/** A request to the drill's NodePort, on the node's own address. On a shared cluster, to the Service that would hold it. */
export async function toNodePort(context: DrillContext, path = '/'): Promise<Request> {
  const entry = context.shared?.entry;
  if (entry) {
    const host =
      (await context.kube.get('Service', entry.service))?.spec.clusterIP ?? `${entry.service}.${context.namespace}.svc`;
    return { protocol: 'http', host, port: entry.port, path };
  }
  const [node] = await context.kube.list('Node');
  const host = node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (!host) throw new Error('the node has no address');
  return { protocol: 'http', host, port: context.nodePort, path };
}

export function nodePort(expected: Expected & { path?: string }): Verifier {
  return {
    id: 'node-port',
    title: `${expected.app ?? 'The app'} answers at the front door`,
    kind: 'traffic',
    async observe(context) {
      const replies = await context.send(times(6, await toNodePort(context, expected.path)));
      const complaint = complaintAbout(replies, expected);
      return complaint ? fail(complaint) : pass(`${replies.length} requests answered.`);
    },
  };
}
