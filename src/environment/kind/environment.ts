import { auditLog, auditLogFolder, auditSince } from '../../cluster/audit.ts';
import {
  type Baseline,
  changesSinceBaseline,
  forbidReuse,
  forgetChanges,
  readBaseline,
} from '../../cluster/baseline/baseline.ts';
import { type Cluster, nodeShell } from '../../cluster/cluster.ts';
import { engine } from '../../cluster/engine.ts';
import { whySystemIsNotReady } from '../../cluster/health.ts';
import { writePlayerKubeconfig } from '../../cluster/kubeconfig.ts';
import { restartNode } from '../../cluster/lifecycle/restart.ts';
import { removeSavedClusters } from '../../cluster/lifecycle/saved-cluster.ts';
import { historyFile, parseHistory } from '../../cluster/node-history.ts';
import { findNode, shortName } from '../../cluster/node-names.ts';
import { nodeName } from '../../cluster/record.ts';
import { probeNamespace } from '../../probe/probe.ts';
import type { Environment } from '../environment.ts';

export function kindEnvironment(cluster: Cluster): Environment {
  const { directory, api, kube, node, nodes, tools, hostPort } = cluster;
  const names = nodes.map(({ name }) => name);
  let baseline: Baseline | undefined;
  return {
    directory,
    api,
    kube,
    nodes: names,
    node: async (script, name) => nodeShell(directory, tools, findNode(names, name))(script),
    baseline: () => (baseline ??= readBaseline(directory)),
    restartNode: (name) => restartNode(cluster, findNode(names, name)),
    kubectl: tools.kubectl,
    hostPort,
    probe: { namespace: probeNamespace, startSeconds: 60 },
    loadsToolboxLate: tools.supply === 'host',

    writeKubeconfig: (namespace) => writePlayerKubeconfig(directory, namespace),
    async eraseHistory() {
      // Both teams have now seen the cluster's keys.
      await Promise.all([forbidReuse(directory), removeSavedClusters(directory)]);
      await node(`rm -f ${auditLogFolder}/audit-*; : >${auditLog}`);
      const files = `${historyFile} /root/.bash_history /root/.viminfo /root/.lesshst`;
      await Promise.all(nodes.map(({ run }) => run(`rm -f ${files}`)));
    },
    async beginRecording() {
      const script = (index: number) => `rm -f ${historyFile}; ${index === 0 ? `stat --format %s ${auditLog}` : ''}`;
      return Number((await Promise.all(nodes.map(({ run }, index) => run(script(index)))))[0]);
    },
    async readNodeCommands() {
      const lists = nodes.map(async ({ name, run }) => {
        const commands = parseHistory(await run(`head --bytes 4M ${historyFile} 2>/dev/null || true`));
        return nodes.length > 1 ? commands.map((command) => ({ ...command, node: shortName(name) })) : commands;
      });
      return (await Promise.all(lists)).flat().sort((a, b) => a.at.localeCompare(b.at));
    },
    readAudit: ({ audited }) => auditSince(node, audited ?? 0),
    async knownChanges() {
      const [changes, notReady] = await Promise.all([changesSinceBaseline(cluster), whySystemIsNotReady(kube)]);
      return notReady ? undefined : changes;
    },
    forgetChanges: () => forgetChanges(cluster),
    async exists() {
      const running = await engine(tools, ['ps', '--format', '{{.Names}}']);
      return running.split('\n').includes(nodeName(directory));
    },
  };
}
