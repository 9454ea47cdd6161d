import { json } from 'node:stream/consumers';
import type { PostedRequest } from '../traffic/request.ts';
import { send } from '../traffic/send.ts';
import { env, serve } from './listen.ts';

/** Sends the posted requests, all at once, from inside the cluster, and answers with how each ended. */
export function probe(): void {
  serve(async (posted) => {
    if (env.POD_UID && !posted.url?.endsWith(`?uid=${env.POD_UID}`)) return { status: 403, body: 'forbidden\n' };
    const requests = (await json(posted)) as PostedRequest[];
    if (requests.length > 200) return { status: 413, body: 'at most 200 requests at a time\n' };
    const replies = await Promise.all(
      requests.map(({ until, ...request }) =>
        send({ ...request, until: until && new RegExp(until.source, until.flags) }),
      ),
    );
    return { status: 200, type: 'application/json', body: JSON.stringify({ replies }) };
  });
}
