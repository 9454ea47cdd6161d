import { commandsFor, type FaultMaker, lines, onNode, quote } from 'faultdrill';
import { stopsNewPods } from '../_faults/on-node.ts';
import { docsAt, podWarnings } from '../_shared/hints.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

const folder = '/etc/cni/net.d';

export const fault: FaultMaker = (app, params) => {
  const { name } = app.target;
  const { kubectl, workload, patchPod } = commandsFor(params, app);
  const [plugin, type] = params.draw.pick<[string, string]>('plugin', [
    ['cilium', 'cilium-cni'],
    ['calico', 'calico'],
    ['multus', 'multus-shim'],
  ]);
  const file = `${folder}/05-${plugin}.conflist`;
  const scale = (replicas: number) => `${kubectl} scale ${workload} --replicas ${replicas}`;

  return {
    ...stopsNewPods(app, async (context) => {
      // The runtime needs a moment to notice the file.
      await context.node(
        `echo ${quote(JSON.stringify({ cniVersion: '0.3.1', name: plugin, plugins: [{ type }] }))} >${file}; sleep 1`,
      );
    }),
    id: 'missing-cni',
    hop: 'network',
    spoilers: /\bcni\b|plugin/i,

    present: async ({ node }) =>
      (await node(`cat "$(ls ${folder}/* | grep -E '[.](conf|conflist|json)$' | head -n 1)" || true`)).includes(
        `"${type}"`,
      ),
    symptom: 'new pods stayed in ContainerCreating',

    hints: [
      {
        text: `The ${name} pods have a node, but no address. Before any container starts, the runtime builds the pod's sandbox. The events say how that went.`,
        ...podWarnings(app, params, /failed to find plugin/),
      },
      {
        text: `The runtime calls a CNI plugin to give a pod its network, and ${type} is not installed. This cluster does not use that one, so see what tells the runtime to call it.`,
        run: onNode(`grep -r '"type"' ${folder}`),
        shows: new RegExp(plugin),
      },
      {
        text: `The runtime uses the first file in ${folder}, in the order of their names. The uninstall removed the program, and left ${file}, which sorts before the cluster's own file.`,
      },
    ],

    fixes: [
      {
        title: 'Delete the file that was left',
        run: `faultdrill node -- rm ${file}`,
        tradeoff:
          'The runtime notices by itself, and the kubelet tries the pods again within seconds. In real life, look on every node.',
      },
      {
        title: 'Give the file an ending that the runtime does not read',
        run: `faultdrill node -- mv ${file} ${file}.disabled`,
        tradeoff:
          'You keep it for the team that left it. The next reader of that folder must work out which files count.',
      },
    ],
    shortcuts: [
      {
        title: "use the node's network",
        // Only one pod can listen on the node's port.
        run: lines(scale(0), patchPod({ hostNetwork: true }), scale(1)),
        verdict: 'workaround',
        caughtBy: 'non-root',
      },
      stillBroken('restart the kubelet', onNode('systemctl restart kubelet'), 'endpoints'),
    ],

    lesson: {
      cause: `${file} was left on the node, and named a CNI plugin that was no longer there. The runtime used it because its name sorted first.`,
      blindSpot:
        'The plugin is called only when a pod is created or deleted, so running pods kept their network. The node was Ready, because it had a valid network configuration.',
      prevention:
        'Try network software on nodes that you throw away afterwards. After any change to a node, start a pod on it.',
      docs: docsAt('concepts/extend-kubernetes/compute-storage-net/network-plugins'),
    },
  };
};
