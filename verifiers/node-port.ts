import { fail, pass, type Request, type Scene, type Verifier } from '../src/kit/index.ts';
import { complaintAbout, type Expected, times } from './replies.ts';

/** A request to the drill's NodePort, on the node's own address. On a shared cluster, to the Service that would hold it. */
export async function toNodePort(scene: Scene, path = '/'): Promise<Request> {
  const entry = scene.shared?.entry;
  if (entry) {
    const host =
      (await scene.kube.get('Service', entry.service))?.spec.clusterIP ?? `${entry.service}.${scene.namespace}.svc`;
    return { protocol: 'http', host, port: entry.port, path };
  }
  const [node] = await scene.kube.list('Node');
  const host = node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (!host) throw new Error('the node has no address');
  return { protocol: 'http', host, port: scene.nodePort, path };
}

export function nodePort(expected: Expected & { path?: string }): Verifier {
  return {
    id: 'node-port',
    title: `${expected.app ?? 'The app'} answers at the front door`,
    kind: 'traffic',
    async observe(scene) {
      const replies = await scene.send(times(6, await toNodePort(scene, expected.path)));
      const complaint = complaintAbout(replies, expected);
      return complaint ? fail(complaint) : pass(`${replies.length} requests answered.`);
    },
  };
}
