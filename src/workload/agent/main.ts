// What runs in pods on clusters that are not ours. It travels in the pod's own spec, so no image is pushed.
import { gunzipSync } from 'node:zlib';
import { resultMark } from './protocol.ts';
import { restorer } from './restorer.ts';
import { sockets } from './sockets.ts';
import { survey } from './survey.ts';

const roles: Record<string, (input: never) => Promise<unknown>> = { survey, sockets, restorer };
const input = JSON.parse(String(gunzipSync(Buffer.from(process.env.INPUT ?? '', 'base64'))));
const result = await roles[process.env.ROLE ?? '']?.(input as never);
process.stdout.write(`${resultMark}${JSON.stringify(result)}\n`, () => process.exit(0));
