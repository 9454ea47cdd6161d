import type { Verifier } from '../src/api/app.ts';
import { pass } from '../src/api/observation.ts';
import { counted } from '../src/util/text.ts';
import { judgeReplies, noReadyEndpoints, theService } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** The Service has ready endpoints, and each one answers at its own address. Its id is `endpoints`. */
export function endpointSlice(route: Route): Verifier {
  return {
    id: 'endpoints',
    title: `The endpoints of ${route.service} answer`,
    kind: 'traffic',
    subject: theService(route.service),
    async observe(context) {
      const found = await findRoute(context, route);
      if ('status' in found) return found;
      if (found.endpoints.length === 0) return noReadyEndpoints;
      const replies = await context.send(
        found.endpoints.map(({ address, port = found.port }) => found.to(address, port)),
      );
      const failure = judgeReplies(replies, route, 'endpoints');
      return failure ?? pass(`${counted(replies.length, 'ready endpoint')} answered.`);
    },
  };
}
