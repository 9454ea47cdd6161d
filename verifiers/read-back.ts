import { randomUUID } from 'node:crypto';
import { fail, pass, type Verifier } from '../src/api/app.ts';
import { storeLines } from '../src/workload/sample-program.ts';
import { describeFailures } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** A value written to the sample program's `store` or `collector` role can be read on a new connection. Its id is `read-back`. */
export function readBack(route: Route): Verifier {
  return {
    id: 'read-back',
    title: `A value written to ${route.service} reads back`,
    kind: 'traffic',
    async observe(context) {
      const found = await findRoute(context, route);
      if (typeof found === 'string') return fail(found);
      const request = { ...found.to(found.service.spec.clusterIP ?? '', found.port), send: undefined };
      const value = randomUUID();
      const lines = storeLines(randomUUID(), value);
      const written = describeFailures(await context.send([{ ...request, line: lines.write }]), route, 'writes');
      if (written) return fail(written);
      const [read] = await context.send([{ ...request, line: lines.read }]);
      return read?.body === value
        ? pass('It came back unchanged.')
        : fail('The write was accepted, but did not read back.');
    },
  };
}
