import { readFileSync } from 'node:fs';
import getPort from 'get-port';
import { scaled } from '../../util/deadline.ts';
import { poll, waitFor } from '../../util/poll.ts';
import type { Progress } from '../../util/progress.ts';
import { auditFolder, auditPolicy, auditPolicyFile } from '../audit.ts';
import { attach, nodeShell, nodesIn } from '../cluster.ts';
import type { DrillDirectory } from '../home.ts';
import { generateKubeconfigs, writeKubeconfigs } from '../kubeconfig.ts';
import type { ClusterRecord } from '../record.ts';
import type { Artifacts } from '../supplies/supply.ts';
import { versionOf } from '../versions.ts';
import { kindConfig } from './config.ts';
import { installEditor } from './editor.ts';
import { type KindCreate, startKindCreate } from './kind-create.ts';
import { loadImages, type RunningNodes } from './load-images.ts';
import { addressesOf, type SavedCluster, unpackSavedCluster } from './saved-cluster.ts';
import { tuneDns, tuneProxy } from './tune.ts';

export interface BootOptions {
  directory: DrillDirectory;
  artifacts: Artifacts;
  record: ClusterRecord;
  nodeImage: string;
  progress: Progress;
}

/**
 * Runs kind and sets up the nodes at the same time. For a plain cluster, the setup starts after kind has exited. Returns
 * true if the nodes got the files of the saved cluster.
 */
export async function boot(options: BootOptions, saved?: SavedCluster): Promise<boolean> {
  const { directory, artifacts, nodeImage: image, record } = options;
  const { hostPort, plain, nodeCount = 1 } = record;
  const apiPort = await getPort();
  const version = versionOf(artifacts.kubernetes);
  const config = kindConfig({ version, hostPort, apiPort, etcdTag: artifacts.etcdTag, plain, nodeCount });
  const creation = await startKindCreate(directory, record, { image, config, isHeld: Boolean(saved) });
  if (plain) await creation.done;

  let firstError: unknown;
  const stop = (error: unknown) => {
    firstError ??= error;
    creation.cancel();
  };
  const exited = creation.done.catch(stop);
  const haveStarted = () => creation.startedNodes() === nodeCount;
  const hasStartedOrExited = async () => haveStarted() || creation.hasExited();
  await poll(hasStartedOrExited, Boolean, { seconds: Infinity, everyMs: scaled(20) });
  if (!haveStarted()) await creation.done;

  // The addresses differ if other containers have taken them.
  if (saved && haveStarted() && saved.addresses === (await addressesOf(directory, record).catch(stop))) {
    creation.cancel();
    await Promise.all([unpackSavedCluster(directory, record), writeKubeconfigs(directory, saved.kubeconfigs, apiPort)]);
    await completeNodes(options, (_everyMs, step) => waitFor('containerd', () => step().then(() => undefined)));
    return true;
  }
  await creation.release();
  await Promise.all([exited, setUpNodes(options, creation, apiPort).catch(stop)]);
  if (firstError) throw firstError;
  return false;
}

type Retry = (everyMs: number, step: () => Promise<unknown>) => Promise<void>;

/** Adds what neither the node image nor kubeadm provides. */
async function completeNodes({ directory, artifacts, record, progress }: BootOptions, retry: Retry): Promise<void> {
  const nodes = nodesIn(directory, record);
  const target: RunningNodes = { ...record, directory, nodes };
  const onEveryNode = (script: string) => Promise.all(nodes.map(({ run }) => run(script)));
  await retry(400, () => onEveryNode(waitUntil('-S /run/containerd/containerd.sock')));
  await Promise.all([
    loadImages(target, artifacts.preloaded, progress),
    installEditor(target, artifacts.editor, progress),
    onEveryNode(`${disableIcmpRateLimit}\n${siteSettings()}`),
  ]);
}

async function setUpNodes(options: BootOptions, creation: KindCreate, apiPort: number) {
  const { directory, artifacts, record } = options;
  const node = nodeShell(directory, artifacts.tools);

  /** Retries a step while kind is running, because the node may not be ready for it. Throws if it fails after that. */
  const retry: Retry = async (everyMs, step) => {
    const attempt = async () => {
      const isLast = creation.hasExited();
      return step().then(
        () => true,
        (error) => (isLast ? Promise.reject(error) : false),
      );
    };
    await poll(attempt, Boolean, { seconds: Infinity, everyMs: scaled(everyMs) });
  };

  // Write the audit policy to the node instead of mounting it, because each engine has its own rules for mounts. If the
  // API server starts before the file exists, the kubelet restarts it.
  const input = JSON.stringify(auditPolicy);
  await node(`mkdir -p ${auditFolder}; cat >${auditPolicyFile}`, { input });
  await completeNodes(options, retry);
  await retry(400, () => node(waitUntil('-e /etc/kubernetes/admin.conf')));
  await writeKubeconfigs(directory, await generateKubeconfigs(node), apiPort);
  const cluster = await attach(directory, record);
  await Promise.all([retry(100, () => tuneDns(cluster, artifacts.corefile)), retry(100, () => tuneProxy(cluster))]);
  if (!record.plain) return;

  await node(startAuditing);
  const isAuditing = () => node(`pgrep -f -- '^kube-apiserver ${policyFlag}'`).then(() => cluster.api('/readyz'));
  await waitFor('the API server to restart with its audit policy', () => isAuditing().then(() => undefined), 120);
}

export const siteSettings = (): string => readFileSync(new URL('site.sh', import.meta.url), 'utf8');

/** kube-proxy rejects connections with ICMP. After the kernel's burst limit of six, clients would see timeouts. */
export const disableIcmpRateLimit = 'echo 0 >/proc/sys/net/ipv4/icmp_ratelimit || true';

const waitUntil = (test: string): string =>
  `timeout ${scaled(5)} sh -c 'until test ${test}; do sleep ${scaled(100) / 1000}; done'`;

const policyFlag = `--audit-policy-file=${auditPolicyFile}`;
const manifest = '/etc/kubernetes/manifests/kube-apiserver.yaml';
/** Uses SIGKILL on the old API server. After SIGTERM, it would wait 30 seconds for open watches to close. */
const startAuditing = `
  old=$(pgrep -x kube-apiserver)
  sed 's#^\\( *- \\)kube-apiserver$#&\\n\\1${policyFlag}#' ${manifest} >/etc/kubernetes/next.yaml
  mv /etc/kubernetes/next.yaml ${manifest}
  kill -9 $old || true`;
