import type { Sender, Verifier } from '../src/api/app.ts';
import type { Reply } from '../src/traffic/request.ts';
import { guard } from './combinators.ts';
import { findRoute } from './route.ts';

/** A connection that must not be possible. */
export interface Denied {
  /** Who tries it, such as "a pod of another team". */
  who: string;
  /** The namespace and labels of that pod. */
  from: Sender;
  /** The Service whose pods it tries to reach. It is in the drill's namespace. */
  service: string;
  /** A port of those pods. The default is the one that the Service sends to. */
  port?: number;
}

/** A refusal comes from the pod itself, so that packet got through. */
export const wasDropped = (reply?: Reply): boolean => ['timed out', 'unreachable'].includes(reply?.outcome ?? '');

/** A guard that makes each of these connections, straight to every ready pod. All must get no answer. Its id is `denied`. */
export function stillDenied(attempts: Denied[]): Verifier {
  return guard('denied', 'Callers that were kept out still are', async (context) => {
    const senders = [...new Set(attempts.map(({ from }) => from))];
    const found = senders.map(async (sender) => {
      const own = attempts.filter(({ from }) => from === sender);
      const routes = await Promise.all(own.map(({ service }) => findRoute(context, { service })));
      const targets = own.flatMap((attempt, index) => {
        const route = routes[index];
        const endpoints = route && 'endpoints' in route ? route.endpoints : [];
        return endpoints.map(({ address, port = 0 }) => ({ attempt, host: address, port: attempt.port ?? port }));
      });
      // This leaves time for a second SYN, in case the network has not heard of the new pod yet.
      const replies = await context.send(
        targets.map(({ host, port }) => ({ protocol: 'tcp', host, port, send: '', timeoutMs: 2500 })),
        { ...sender, until: (all) => all.every(wasDropped) },
      );
      return targets.filter((_target, index) => !wasDropped(replies[index]));
    });
    const sentences = (await Promise.all(found))
      .flat()
      .map(
        ({ attempt: { who, service, port } }) =>
          `${service} can now be reached by ${who}${port ? `, on port ${port}` : ''}.`,
      );
    return [...new Set(sentences)].join(' ');
  });
}
