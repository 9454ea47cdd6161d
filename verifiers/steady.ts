import { fail, pass, poll, type Verifier } from '../src/api/index.ts';
import { complaintAbout, times } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** Keeps sending for some seconds, so that a brief healthy spell does not pass. It ends at the first failure. */
export function steady(route: Route, seconds: number): Verifier {
  return {
    id: 'steady',
    title: `${route.service} goes on answering`,
    kind: 'traffic',
    async observe(context) {
      let most = 0;
      const look = async () => {
        const found = await findRoute(context, route);
        if (typeof found === 'string') return found;
        if (found.endpoints.length < most) return 'An endpoint dropped out while it was watched.';
        most = found.endpoints.length;
        return complaintAbout(
          await context.send(times(3, found.to(found.service.spec.clusterIP ?? '', found.port))),
          route,
        );
      };
      const complaint = await poll(look, Boolean, { seconds, everyMs: 500 });
      return complaint ? fail(complaint) : pass(`No request failed in ${seconds} s.`);
    },
  };
}
