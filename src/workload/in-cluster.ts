import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { ApiError } from '../kube/objects.ts';
import { env } from './listen.ts';

export const mounted = (name: string): string =>
  readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${name}`, 'utf8');

/** Reads, or with `patch` changes, a core object in the pod's namespace, as the pod's ServiceAccount. */
export async function inCluster<T>(path: string, patch?: object): Promise<T> {
  const sent = request({
    host: env.KUBERNETES_SERVICE_HOST,
    port: env.KUBERNETES_SERVICE_PORT,
    path: `/api/v1/namespaces/${mounted('namespace')}/${path}`,
    method: patch ? 'PATCH' : 'GET',
    ca: mounted('ca.crt'),
    headers: {
      authorization: `Bearer ${mounted('token')}`,
      'content-type': `application/${Array.isArray(patch) ? 'json' : 'merge'}-patch+json`,
    },
    signal: AbortSignal.timeout(2500),
  }).end(patch && JSON.stringify(patch));
  const [response] = await once(sent, 'response');
  sent.on('error', () => {});
  const body = await json(response);
  if (response.statusCode >= 300) throw new ApiError(response.statusCode, (body as { message: string }).message);
  return body as T;
}
