import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from '../../../util/digest.ts';
import type { Home } from '../../home.ts';
import { bundleOf } from '../../images/images.ts';
import type { KubernetesVersion } from '../../versions.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

/**
 * Pods use a copy of the running Node.js if it is one self-contained file, as the official builds are. A Node.js with
 * shared libraries cannot simply be copied, so pods then use conda-forge's, which starts four times slower.
 */
export const usesOwnNode = !Object.entries(process.config.variables).some(
  ([name, on]) => name.startsWith('node_shared') && on,
);

/** The inputs of the embedded supply's build. Raise `revision` when a code change alters the build's output. */
export const recipe = {
  revision: 4,
  // Debian 12's Docker requests every capability for a privileged container, and some hosts cannot grant them all.
  suite: 'trixie',
  engine: words('docker.io iptables iproute2 mount catatonit socat git nano less'),
  node: words(`systemd systemd-sysv dbus containerd runc iptables nftables conntrack iproute2 ethtool util-linux mount
    kmod curl procps containernetworking-plugins jq less vim-tiny etcd-server catatonit bind9-dnsutils busybox
    libstdc++6 libatomic1`),
  conda: ['coredns=1.8.4', 'traefik=3.7.1', ...(usesOwnNode ? [] : ['nodejs=22']), 'docker-cli'],
  /** kubeadm chooses etcd's flags by this tag, so its minor version must match the packaged etcd. */
  etcdTag: '3.5.16-0',
};

export const condaPackages = ({ kind, packaged }: KubernetesVersion): string[] => [
  `kubernetes-kind=${kind.slice(1)}`,
  ...['server', 'node', 'client'].map((part) => `kubernetes-${part}=${packaged}`),
  ...recipe.conda,
];

export const filesFolder = fileURLToPath(new URL('files', import.meta.url));

export function recipeId(version: KubernetesVersion): string {
  const entries = readdirSync(filesFolder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = [...entries.map((entry) => join(entry.parentPath, entry.name)).sort(), bundleOf('network')];
  return digest(JSON.stringify([recipe, condaPackages(version)]), ...paths.map((path) => readFileSync(path)));
}

export const builtFolder = (home: Home, version: KubernetesVersion): string =>
  join(home.cache, 'embedded', recipeId(version));

/** This CoreDNS rejects kubeadm's `cache` block, and the cluster has no route to a resolver to forward to. */
const corefile = `.:53 {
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
`;

export const nodeEntrypoint = '/usr/local/sbin/boot';

/** The settings that a cluster needs with this node image, on any engine. */
export const nodeOverrides = { etcdTag: recipe.etcdTag, corefile };
