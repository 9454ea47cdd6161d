import type { DrillContext, Verifier } from '../src/api/app.ts';
import { pass } from '../src/api/observation.ts';
import type { Expected } from '../src/traffic/expected.ts';
import type { Request } from '../src/traffic/request.ts';
import { judgeReplies, times } from './replies.ts';

/** A request to the drill's NodePort on the node. On a shared cluster it goes to the Service that would have that port. */
export async function toNodePort(context: DrillContext, path = '/'): Promise<Request> {
  const entry = context.shared?.entry;
  if (entry) {
    const host =
      (await context.kube.get('Service', entry.service))?.spec.clusterIP ?? `${entry.service}.${context.namespace}.svc`;
    return { protocol: 'http', host, port: entry.port, path };
  }
  // The player's address leads to the control plane's node, whose name sorts first.
  const [node] = await context.kube.list('Node');
  const host = node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (!host) throw new Error('the node has no address');
  return { protocol: 'http', host, port: context.nodePort, path };
}

/** The app answers HTTP on the drill's NodePort. Its id is `node-port`. */
export function nodePort(expected: Expected & { path?: string; headers?: Record<string, string> }): Verifier {
  return {
    id: 'node-port',
    title: `${expected.app ?? 'The app'} answers from outside`,
    kind: 'traffic',
    async observe(context) {
      const { path, headers, body: until } = expected;
      const replies = await context.send(times(6, { ...(await toNodePort(context, path)), headers, until }));
      const failure = judgeReplies(replies, expected);
      return failure ?? pass(`${replies.length} requests answered.`);
    },
  };
}
