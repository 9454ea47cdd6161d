import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import type { KubeObject } from '../../kube/objects.ts';
import { log } from '../log.ts';

const mounted = (name: string): string => readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${name}`, 'utf8');

/** The API server's own address works before kube-proxy does. kind names the nodes in this way. */
const host = (process.env.NODE_NAME ?? '').replace(/-worker\d*$/, '-control-plane');

async function request(path: string): Promise<IncomingMessage> {
  const headers = { authorization: `Bearer ${mounted('token')}` };
  const sent = get({ host, port: 6443, path, headers, ca: mounted('ca.crt'), signal: AbortSignal.timeout(330_000) });
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  sent.on('error', () => response.destroy());
  if (response.statusCode === 200) return response;
  response.destroy();
  throw new Error(`the API server answered ${response.statusCode}`);
}

/** Calls `onChange` with all the objects at this path, at first and after every change. It never ends. */
export async function watch<T extends KubeObject>(path: string, onChange: (objects: T[]) => void): Promise<void> {
  const listAndWatch = async () => {
    const { items, metadata } = (await json(await request(path))) as { items: T[]; metadata: KubeObject['metadata'] };
    const objects = new Map(items.map((item) => [item.metadata.uid, item]));
    onChange(items);
    const events = await request(`${path}?watch=true&timeoutSeconds=300&resourceVersion=${metadata.resourceVersion}`);
    for await (const line of createInterface(events)) {
      const { type, object } = JSON.parse(line) as { type: string; object: T };
      if (type === 'ERROR') return void events.destroy();
      if (type === 'DELETED') objects.delete(object.metadata.uid);
      else objects.set(object.metadata.uid, object);
      onChange([...objects.values()]);
    }
  };
  for (;;) {
    await listAndWatch().catch((error: Error) => log(`could not watch ${path}: ${error.message}`));
    await pause(500);
  }
}
