import { fail, pass, type Verifier } from '../src/api/app.ts';
import { counted } from '../src/util/text.ts';
import { describeFailures } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** The Service has ready endpoints, and each one answers at its own address. Its id is `endpoints`. */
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
      const failure = describeFailures(replies, route, 'endpoints');
      return failure ? fail(failure) : pass(`${counted(replies.length, 'ready endpoint')} answered.`);
    },
  };
}
