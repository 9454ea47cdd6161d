import { randomUUID } from 'node:crypto';
import type { Verifier } from '../src/api/app.ts';
import { fail, pass } from '../src/api/observation.ts';
import { storeLines } from '../src/workload/sample-program.ts';
import { judgeReplies, theService } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** A value written to the sample program's `store` or `collector` role can be read on a new connection. Its id is `read-back`. */
export function readBack(route: Route): Verifier {
  return {
    id: 'read-back',
    title: `A value written to ${route.service} reads back`,
    kind: 'traffic',
    subject: theService(route.service),
    async observe(context) {
      const found = await findRoute(context, route);
      if ('status' in found) return found;
      const request = { ...found.to(found.service.spec.clusterIP ?? '', found.port), send: undefined };
      const value = randomUUID();
      const lines = storeLines(randomUUID(), value);
      const written = judgeReplies(await context.send([{ ...request, line: lines.write }]), route, 'writes');
      if (written) return written;
      const [read] = await context.send([{ ...request, line: lines.read }]);
      return read?.body === value
        ? pass('It came back unchanged.')
        : fail('The write was accepted, but did not read back.', 'lost data');
    },
  };
}
