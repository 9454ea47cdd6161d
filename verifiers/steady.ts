import type { Verifier } from '../src/api/app.ts';
import { fail, pass } from '../src/api/observation.ts';
import { poll } from '../src/util/poll.ts';
import { judgeReplies, theService, times } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** No request fails for this many seconds, so an app that works only briefly does not pass. Its id is `steady`. */
export function steady(route: Route, seconds: number): Verifier {
  return {
    id: 'steady',
    title: `${route.service} keeps answering`,
    kind: 'traffic',
    subject: theService(route.service),
    async observe(context) {
      let most = 0;
      const observe = async () => {
        const found = await findRoute(context, route);
        if ('status' in found) return found;
        if (found.endpoints.length < most) return fail('An endpoint dropped out while it was watched.', 'no endpoints');
        most = found.endpoints.length;
        return judgeReplies(
          await context.send(times(3, found.to(found.service.spec.clusterIP ?? '', found.port))),
          route,
        );
      };
      const failure = await poll(observe, Boolean, { seconds, everyMs: 500 });
      return failure ?? pass(`No request failed in ${seconds} s.`);
    },
  };
}
