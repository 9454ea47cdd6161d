import { counted, fail, pass, type Verifier } from '../src/api/index.ts';
import { complaintAbout } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** Each address and port that the Service publishes answers. It tells "no endpoints" from "endpoints that refuse". */
export function endpointSlice(route: Route): Verifier {
  return {
    id: 'endpoints',
    title: `The endpoints of ${route.service} answer`,
    kind: 'traffic',
    async observe(context) {
      const found = await findRoute(context, route);
      if (typeof found === 'string') return fail(found);
      if (found.endpoints.length === 0) return fail('There are no ready endpoints.');
      const replies = await context.send(
        found.endpoints.map(({ address, port = found.port }) => found.to(address, port)),
      );
      const complaint = complaintAbout(replies, route, 'endpoints');
      return complaint ? fail(complaint) : pass(`${counted(replies.length, 'ready endpoint')} answered.`);
    },
  };
}
