import { auditLength, auditSince } from '../../cluster/audit.ts';
import { changesSinceBaseline, readBaseline } from '../../cluster/baseline/baseline.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { engine } from '../../cluster/engine.ts';
import { whySystemIsNotReady } from '../../cluster/health.ts';
import { writePlayerKubeconfig } from '../../cluster/kubeconfig.ts';
import { restartNode } from '../../cluster/lifecycle/restart.ts';
import { historyFile, parseHistory } from '../../cluster/node-history.ts';
import { nodeName } from '../../cluster/record.ts';
import { probeNamespace } from '../../probe/probe.ts';
import type { Environment } from '../environment.ts';

export function kindEnvironment(cluster: Cluster): Environment {
  const { directory, api, kube, node, tools, hostPort } = cluster;
  return {
    directory,
    api,
    kube,
    node: (script) => node(script),
    baseline: () => readBaseline(directory),
    restartNode: () => restartNode(cluster),
    kubectl: tools.kubectl,
    hostPort,
    probe: { namespace: probeNamespace, startSeconds: 60 },
    loadsToolboxLate: tools.supply === 'host',

    writeKubeconfig: (namespace) => writePlayerKubeconfig(directory, namespace),
    beginRecording: async () => (await Promise.all([auditLength(node), node(`rm -f ${historyFile}`)]))[0],
    readNodeCommands: async () => parseHistory(await node(`head --bytes 4M ${historyFile} 2>/dev/null || true`)),
    readAudit: ({ audited }) => auditSince(node, audited ?? 0),
    async knownChanges() {
      const [changes, notReady] = await Promise.all([changesSinceBaseline(cluster), whySystemIsNotReady(kube)]);
      return notReady ? undefined : changes;
    },
    async exists() {
      const running = await engine(tools, ['ps', '--format', '{{.Names}}']);
      return running.split('\n').includes(nodeName(directory));
    },
  };
}
