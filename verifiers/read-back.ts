import { randomUUID } from 'node:crypto';
import { fail, pass, type Verifier } from '../src/api/index.ts';
import { complaintAbout } from './replies.ts';
import { findRoute, type Route } from './route.ts';

/** A value written through the ClusterIP, in the line protocol over TCP or UDP, reads back on a new connection. */
export function readBack(route: Route): Verifier {
  return {
    id: 'read-back',
    title: `A value written to ${route.service} reads back`,
    kind: 'traffic',
    async observe(context) {
      const found = await findRoute(context, route);
      if (typeof found === 'string') return fail(found);
      const request = found.to(found.service.spec.clusterIP ?? '', found.port);
      const [key, value] = [randomUUID(), randomUUID()];
      const written = complaintAbout(
        await context.send([{ ...request, line: `SET ${key} ${value}` }]),
        route,
        'writes',
      );
      if (written) return fail(written);
      const [read] = await context.send([{ ...request, line: `GET ${key}` }]);
      return read?.body === value
        ? pass('It came back unchanged.')
        : fail('The write was accepted, but did not read back.');
    },
  };
}
