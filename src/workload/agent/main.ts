// The agent is the program that runs in pods on the user's own clusters. Its code is passed in the pod's spec, so no
// image has to be pushed.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { inputFile, resultPrefix } from './messages.ts';
import { probe } from './probe.ts';
import { relay } from './relay.ts';
import { restorer } from './restorer.ts';
import { sockets } from './sockets.ts';

const roles: Record<string, (input: never) => Promise<unknown>> = { probe, sockets, restorer, relay };
const input = JSON.parse(
  String(gunzipSync(Buffer.from(process.env.INPUT ?? readFileSync(inputFile, 'utf8'), 'base64'))),
);
const result = await roles[process.env.ROLE ?? '']?.(input as never);
process.stdout.write(`${resultPrefix}${JSON.stringify(result)}\n`, () => process.exit(0));
