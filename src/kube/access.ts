import { readFileSync } from 'node:fs';
import { Agent, type RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { asFileProblem } from '../util/file-problem.ts';
import { Problem, runReset } from '../util/problem.ts';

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
    ifSilent: runReset,
  };
}

export interface Kubeconfig {
  clusters: [{ cluster: object }];
  users: [{ user: object }];
}

/** Reads a kubeconfig that faultdrill wrote. */
export function readKubeconfig(file: string): Kubeconfig {
  try {
    const config: Kubeconfig = JSON.parse(readFileSync(file, 'utf8'));
    if ('server' in config.clusters[0].cluster && config.users[0].user) return config;
  } catch (error) {
    if (asFileProblem(error)) throw error;
  }
  throw new Problem(`The cluster's kubeconfig, ${file}, is missing, empty or damaged.`, runReset);
}

export function readOwnKubeconfig(kubeconfig: string): { server: string; options: RequestOptions } {
  const { clusters, users } = readKubeconfig(kubeconfig);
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
