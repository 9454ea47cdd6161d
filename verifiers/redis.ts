import { randomUUID } from 'node:crypto';
import type { Verifier } from '../src/api/app.ts';
import { fail, pass } from '../src/api/observation.ts';
import { judgeReplies, theService } from './replies.ts';
import { findRoute } from './route.ts';

/** A key that is set in Redis or Valkey through the Service can be read on a new connection. Its id is `key`. */
export function keyReadsBack(service: string): Verifier {
  return {
    id: 'key',
    title: `A key set in ${service} reads back`,
    kind: 'traffic',
    subject: theService(service),
    async observe(context) {
      const found = await findRoute(context, { service, protocol: 'tcp' });
      if ('status' in found) return found;
      const request = found.to(found.service.spec.clusterIP ?? '', found.port);
      const [key, value] = [`heartbeat:${randomUUID()}`, randomUUID()];
      const set = await context.send([{ ...request, send: `SET ${key} ${value} EX 60\r\n`, until: /\r\n/ }]);
      const failure = judgeReplies(set, { body: /^\+OK/ }, 'writes');
      if (failure) return failure;
      const [got] = await context.send([{ ...request, send: `GET ${key}\r\n`, until: /^\$-1\r\n|\r\n.+\r\n/ }]);
      return got?.body?.includes(value)
        ? pass('It came back unchanged.')
        : fail('The write was accepted, but did not read back.', 'lost data');
    },
  };
}
