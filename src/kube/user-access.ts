import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { type Cluster, KubeConfig } from '@kubernetes/client-node';
import { messageOf, Problem, UsageProblem } from '../util/problem.ts';
import { type Access, keptAlive } from './access.ts';
import { authenticatorFor } from './credentials.ts';
import { type Entries, entriesOf } from './kubeconfig-entries.ts';
import { proxyFor } from './proxy.ts';

/** Names one of the user's clusters. Only commands that are about such a cluster read the user's kubeconfig. */
export interface KubeconfigChoice {
  /** One file, or a list as in KUBECONFIG. */
  kubeconfig?: string;
  context?: string;
}

export interface UserAccess extends Access, Required<KubeconfigChoice> {
  /** The context's default namespace. */
  namespace: string;
  config: KubeConfig;
  /** The cluster as the kubeconfig has it, without a proxy from this machine's environment. */
  cluster: Cluster;
  entries: Entries;
}

export function userAccess({ kubeconfig, context: wanted }: KubeconfigChoice): UserAccess {
  const named = (kubeconfig || process.env.KUBECONFIG || join(homedir(), '.kube/config'))
    .split(delimiter)
    .filter(Boolean);
  const files = named.map((file) => resolve(file)).filter((file) => existsSync(file));
  const config = merged(files);
  if (files.length === 0) {
    if (kubeconfig || !process.env.KUBERNETES_SERVICE_HOST)
      throw badInput(`There is no kubeconfig at ${named.join(' or ')}.`, 'Name one with --kubeconfig.');
    config.loadFromCluster();
  }
  const context = wanted ?? config.currentContext;
  config.setCurrentContext(context);
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    throw badInput(
      context ? `The kubeconfig has no usable context "${context}".` : 'The kubeconfig has no current context.',
      `Give --context one of these: ${known}.`,
    );
  }
  const tokenFile = config.getCurrentUser()?.authProvider?.config?.tokenFile;
  const entries =
    files.length > 0
      ? entriesOf(files, context)
      : {
          context: {},
          cluster: { server: cluster.server, 'certificate-authority': cluster.caFile },
          user: { tokenFile },
        };
  const proxyUrl = cluster.proxyUrl ?? proxyFor(cluster.server);
  config.clusters = [{ ...cluster, proxyUrl }];
  config.users = config.users.map((user) => ({ ...user, exec: undefined }));
  config.addAuthenticator(authenticatorFor(entries));
  return {
    config,
    cluster,
    entries,
    isShared: true,
    context,
    kubeconfig: files.join(delimiter),
    namespace: config.getContextObject(context)?.namespace ?? 'default',
    server: cluster.server.replace(/\/$/, ''),
    credentials: credentialsOf(config, Boolean(proxyUrl) || cluster.server.startsWith('http:')),
    ifSilent: `Check that \`kubectl --context ${context} version\` reaches it.`,
  };
}

const badInput = (what: string, next: string): Problem => new UsageProblem(what, next);

/** Merges as kubectl does: the first entry of a name wins. The library's own merge refuses a repeated name. */
function merged(files: string[]): KubeConfig {
  const all = new KubeConfig();
  for (const file of files) {
    const one = new KubeConfig();
    try {
      if (readFileSync(file, 'utf8').trim() === '') continue;
      one.loadFromFile(file, { onInvalidEntry: 'filter' });
    } catch (error) {
      // The rest of a parser's message quotes the file, which holds credentials.
      throw badInput(
        `${file} cannot be read as a kubeconfig: ${messageOf(error).split('\n')[0]}`,
        'Fix it, or name another with --kubeconfig.',
      );
    }
    // The library refuses plain HTTP unless `skipTLSVerify` is set.
    all.clusters.push(
      ...one.clusters.map((each) => (each.server.startsWith('http:') ? { ...each, skipTLSVerify: true } : each)),
    );
    all.users.push(...one.users);
    all.contexts.push(...one.contexts);
    all.currentContext ||= one.currentContext;
  }
  return all;
}

function credentialsOf(config: KubeConfig, needsOwnAgent: boolean): Access['credentials'] {
  // The library's agent would do a TLS handshake for every request.
  const agent = keptAlive();
  const fetch = async () => {
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options).catch((error) => {
      throw new Problem(
        `Could not get credentials for context ${config.currentContext}: ${messageOf(error).trim()}`,
        'Log in again, and check with `kubectl version`.',
      );
    });
    return needsOwnAgent ? options : { ...options, agent };
  };
  // Requests go out in bursts, and a credential plugin must not be run once for each.
  let last: { options: Promise<RequestOptions>; until: number } | undefined;
  return () => {
    if (!last || last.until < Date.now()) {
      const next = { options: fetch().finally(() => (next.until = Date.now() + 20_000)), until: Infinity };
      last = next;
    }
    return last.options;
  };
}
