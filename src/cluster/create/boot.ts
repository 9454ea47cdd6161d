import getPort from 'get-port';
import { scaled } from '../../util/deadline.ts';
import { poll, waitFor } from '../../util/poll.ts';
import type { Progress } from '../../util/progress.ts';
import { auditFolder, auditPolicy, auditPolicyFile } from '../audit.ts';
import { attach, nodeShell } from '../cluster.ts';
import type { DrillDirectory } from '../home.ts';
import { loadImages, type RunningNode } from '../images/load.ts';
import { issueIdentities } from '../kubeconfig.ts';
import type { ClusterRecord } from '../record.ts';
import type { Artifacts } from '../supplies/supply.ts';
import { versionOf } from '../versions.ts';
import { kindConfig } from './config.ts';
import { installEditor } from './editor.ts';
import { type KindCreate, startKindCreate } from './kind-create.ts';
import { tuneDns, tuneProxy } from './tune.ts';

export interface Boot {
  directory: DrillDirectory;
  artifacts: Artifacts;
  record: ClusterRecord;
  nodeImage: string;
  progress: Progress;
}

/** Runs kind and sets the node up: while kind works, or for a plain cluster after it has ended. */
export async function boot(options: Boot): Promise<void> {
  const { directory, artifacts, nodeImage, record } = options;
  const { hostPort, plain } = record;
  const apiPort = await getPort();
  const version = versionOf(artifacts.kubernetes);
  const config = kindConfig({ version, hostPort, apiPort, etcdTag: artifacts.etcdTag, plain });
  const creation = await startKindCreate(directory, artifacts.tools, nodeImage, config);
  if (plain) await creation.done;

  let firstError: unknown;
  const stop = (error: unknown) => {
    firstError ??= error;
    creation.cancel();
  };
  await Promise.all([creation.done.catch(stop), setUpNode(options, creation, apiPort).catch(stop)]);
  if (firstError) throw firstError;
}

async function setUpNode({ directory, artifacts, record, progress }: Boot, creation: KindCreate, apiPort: number) {
  const node = nodeShell(directory, artifacts.tools);
  const target: RunningNode = { ...record, directory, node };

  /** Tries a step until kind has got far enough for it. A failure after kind has ended is a real one. */
  const retry = async (everyMs: number, step: () => Promise<unknown>): Promise<void> => {
    const attempt = async () => {
      const isLast = creation.hasEnded();
      return step().then(
        () => true,
        (error) => (isLast ? Promise.reject(error) : false),
      );
    };
    await poll(attempt, Boolean, { seconds: Infinity, everyMs: scaled(everyMs) });
  };

  const isOver = async () => creation.nodeHasStarted() || creation.hasEnded();
  await poll(isOver, Boolean, { seconds: Infinity, everyMs: scaled(20) });
  if (!creation.nodeHasStarted()) await creation.done;

  // Writing the policy in, where a mount is usual, spares every engine's own rules on what may be mounted.
  // An API server that starts before it is there is restarted by the kubelet.
  const input = JSON.stringify(auditPolicy);
  await node(`${promptRefusals}; mkdir -p ${auditFolder}; cat >${auditPolicyFile}`, { input });
  await retry(400, () => node(until('-S /run/containerd/containerd.sock')));
  await Promise.all([
    loadImages(target, artifacts.preloaded, progress),
    installEditor(target, artifacts.editor, progress),
  ]);
  await retry(400, () => node(until('-e /etc/kubernetes/admin.conf')));
  await issueIdentities(directory, node, apiPort);
  const cluster = await attach(directory, record);
  await Promise.all([retry(100, () => tuneDns(cluster, artifacts.corefile)), retry(100, () => tuneProxy(cluster))]);
  if (!record.plain) return;

  await node(startAuditing);
  const isAuditing = () => node(`pgrep -f -- '^kube-apiserver ${policyFlag}'`).then(() => cluster.api('/readyz'));
  await waitFor('the API server to restart with its audit policy', () => isAuditing().then(() => undefined), 120);
}

/** kube-proxy refuses by ICMP. Past the kernel's limit of six in a burst, a refusal would show as a timeout. */
const promptRefusals = 'echo 0 >/proc/sys/net/ipv4/icmp_ratelimit || true';

const until = (test: string): string =>
  `timeout ${scaled(5)} sh -c 'until test ${test}; do sleep ${scaled(100) / 1000}; done'`;

const policyFlag = `--audit-policy-file=${auditPolicyFile}`;
const manifest = '/etc/kubernetes/manifests/kube-apiserver.yaml';
/** The old API server is killed, because on SIGTERM it would wait half a minute for open watches to end. */
const startAuditing = `
  old=$(pgrep -x kube-apiserver)
  sed 's#^\\( *- \\)kube-apiserver$#&\\n\\1${policyFlag}#' ${manifest} >/etc/kubernetes/next.yaml
  mv /etc/kubernetes/next.yaml ${manifest}
  kill -9 $old || true`;
