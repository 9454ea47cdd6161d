// An isolated cluster has no way out, and remembers what tried to find one.
import { readFileSync } from 'node:fs';
import type { Api } from '../../kube/api.ts';
import type { Kube } from '../../kube/objects.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { Cluster } from '../cluster.ts';

/** A name outside the cluster does not exist. With a failure instead, musl would give up on its search list. */
const corefile = `cluster.local:53 in-addr.arpa:53 ip6.arpa:53 {
    errors
    health
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
       pods insecure
       ttl 30
    }
    prometheus :9153
    reload
    loadbalance
}
.:53 {
    log . "outside {remote} {name}"
    template ANY ANY {
       rcode NXDOMAIN
    }
}
`;

export const isolationScript = (): string => readFileSync(new URL('isolate.sh', import.meta.url), 'utf8');

const dnsPods = (kube: Kube) => kube.in('kube-system').list('Pod', { 'k8s-app': 'kube-dns' });

export class IsolationProblem extends Problem {}

/** It is for a new cluster of one node. CoreDNS is ready again some seconds later. */
export async function isolate({ node, kube }: Cluster): Promise<void> {
  await node(isolationScript()).catch((error: unknown) => {
    throw new IsolationProblem(
      `The app was not deployed, because its way out of the cluster could not be closed. ${messageOf(error)}`,
      'Use an engine whose kernel has nftables. If the app may reach your network, run `faultdrill adopt` with --allow-network.',
      exit.environment,
    );
  });
  const system = kube.in('kube-system');
  await system.patch('ConfigMap', 'coredns', { data: { Corefile: corefile } });
  for (const { metadata } of await dnsPods(kube)) await system.remove('Pod', metadata.name);
}

export const forgetAttempts = ({ node }: Cluster): Promise<string> => node('nft flush set inet no_way_out tried');

/** A connection that was refused, or a name that was not resolved. */
export interface Attempt {
  /** The address of the pod. */
  from: string;
  /** ADDRESS:PORT, or a host's name. */
  to: string;
}

export async function readAttempts(
  { node, kube, api }: { node(script: string): Promise<string>; kube: Kube; api: Api },
  since: Date,
): Promise<Attempt[]> {
  const query = `sinceTime=${since.toISOString().replace(/\.\d+/, '')}&limitBytes=${2 ** 22}`;
  const [set, ...logs] = await Promise.all([
    node('nft --numeric list set inet no_way_out tried'),
    ...(await dnsPods(kube)).map(({ metadata }) =>
      api<string>(`/api/v1/namespaces/kube-system/pods/${metadata.name}/log?${query}`),
    ),
  ]);
  const connections = [...set.matchAll(/([\d.]{7,}) \. ([\d.]{7,}) \. (\d+)/g)].map(([, from = '', host, port]) => ({
    from,
    to: `${host}:${port}`,
  }));
  const names = [...new Set(logs.join('\n').match(/(?<=outside )\S+ \S+(?=\.$)/gm))]
    .map((line) => line.split(' '))
    .map(([from = '', to = '']) => ({ from, to }));
  // A resolver also tries each name with the search domains of the machine after it.
  const isSearch = ({ to }: Attempt) =>
    /\.(svc|cluster\.local)(\.|$)/.test(to) || names.some((other) => to.startsWith(`${other.to}.`));
  return [...connections, ...names.filter((name) => !isSearch(name))];
}
