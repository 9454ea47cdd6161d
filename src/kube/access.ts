import { readFileSync } from 'node:fs';
import { Agent, type RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';

/** How to reach one API server. */
export interface Access {
  server: string;
  /** Called before every request, because a token can expire. */
  credentials(path?: string): Promise<RequestOptions>;
  /** What to tell the user if the server does not answer. */
  ifSilent: string;
  /** Set for a server that others use too, which may ask a client to come back later. */
  isShared?: boolean;
}

export const keptAlive = (maxSockets = 32): Agent => new Agent({ keepAlive: true, maxSockets, timeout: 30_000 });

/**
 * Reads a kubeconfig that faultdrill wrote for a cluster of its own, and nothing else. Its shape is known, so most commands
 * do not have to import the client library, which is slow.
 */
export function ownAccess(kubeconfig: string): Access {
  const { server, options: own } = readOwnKubeconfig(kubeconfig);
  // Without a shared TLS context, every connection would parse the certificates again.
  const options = { ...own, secureContext: createSecureContext(own), agent: keptAlive() };
  // On this machine, a new connection costs more than waiting for a free one. A request to a pod may take seconds.
  const local = server.startsWith('https://127.0.0.1:') ? { ...options, agent: keptAlive(8) } : options;
  return {
    server,
    credentials: async (path) => (path?.includes('/proxy/') ? options : local),
    ifSilent: 'Run `faultdrill reset` to get a working cluster with the same drill.',
  };
}

export function readOwnKubeconfig(kubeconfig: string): { server: string; options: RequestOptions } {
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const fields: Record<string, string | undefined> = { ...clusters[0].cluster, ...users[0].user };
  const [ca, cert, key] = ['certificate-authority', 'client-certificate', 'client-key'].map(
    (name) => atob(fields[`${name}-data`] ?? '') || undefined,
  );
  const headers = fields.token ? { authorization: `Bearer ${fields.token}` } : {};
  const options = {
    ca,
    cert,
    key,
    headers,
    servername: fields['tls-server-name'],
    rejectUnauthorized: !fields['insecure-skip-tls-verify'],
  };
  return { server: fields.server ?? '', options };
}
