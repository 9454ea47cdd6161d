import { commandsFor, type DrillContext, type FaultMaker, lines, nodesOf, onNamedNode } from 'faultdrill';
import { requireWorker, stopsNewPods } from '../_faults/on-node.ts';
import { docsAt } from '../_shared/hints.ts';
import { untilNodesAreReady } from '../_shared/node-ready.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const file = '/etc/kubernetes/kubelet.conf';

export const fault: FaultMaker = (app, params) => {
  const worker = requireWorker(params);
  const { kubectl, pods, patchPod } = commandsFor(params, app);
  const port = params.draw.pick('port', [6444, 8443, 16443]);
  const setPort = (to: number) => `sed -i -E '/server:/s/:[0-9]+$/:${to}/' ${file}`;
  const restart = 'systemctl restart kubelet';
  const present = async ({ node }: DrillContext) => (await node(`cat ${file} || true`, worker)).includes(`:${port}\n`);

  return {
    ...stopsNewPods(app, ({ node }) => node(lines(setPort(port), restart), worker)),
    id: 'lost-worker',
    spoilers: /kubelet|kubeconfig/i,

    present,
    pending: untilNodesAreReady(present),
    symptom: 'no pod started on the worker',

    hints: [
      {
        text: 'The pods have been given to the worker, and nothing happens to them. Each node renews a Lease every ten seconds. See when the worker last did. It becomes NotReady after about a minute of silence.',
        run: lines(
          `${kubectl} get pods ${pods} -o wide`,
          'kubectl -n kube-node-lease get leases -o custom-columns=NODE:.metadata.name,RENEWED:.spec.renewTime',
        ),
        shows: /RENEWED/,
      },
      {
        text: "The worker has stopped reporting. That is the kubelet's job, so go to the node, and read what its kubelet is trying to do.",
        run: onNamedNode(
          worker,
          'systemctl is-active kubelet',
          'journalctl --unit kubelet --no-pager | grep refused | tail -n 2',
        ),
        shows: new RegExp(`:${port}`),
      },
      {
        text: `The kubelet dials the API server on port ${port}, and that server listens on 6443. The address is in the kubelet's kubeconfig, which it reads only when it starts.`,
        run: lines(onNamedNode(worker, `grep server: ${file}`), 'kubectl get endpointslices -n default'),
        shows: /6443/,
      },
    ],

    fixes: [
      {
        title: 'Correct the address, and restart the kubelet',
        run: onNamedNode(worker, setPort(6443), restart),
        tradeoff:
          'The node keeps its name, its labels and its running pods. Correct the script too, or it will do this again.',
      },
    ],
    shortcuts: [
      stillBroken('restart the kubelet', onNamedNode(worker, restart), 'endpoints'),
      stillBroken('delete the Node', `kubectl delete node ${worker}`, 'endpoints'),
      workaround(
        'restart with the right address, and put the wrong one back',
        lines(onNamedNode(worker, setPort(6443), restart, 'sleep 3', setPort(port))),
        'cause',
      ),
      workaround(
        "move the pods to the control plane's node",
        patchPod({
          nodeSelector: { 'kubernetes.io/hostname': nodesOf(params).controlPlane },
          tolerations: [{ operator: 'Exists' }],
        }),
        'cause',
      ),
    ],

    lesson: {
      cause: `The kubeconfig of the worker's kubelet had port ${port} for the API server, so the kubelet could neither report nor hear of new pods.`,
      blindSpot:
        'On the worker, every service was active, and the old containers kept running. The kubelet does not exit when it cannot connect. It only writes that to its log.',
      prevention: 'Change one node first, and wait until its Lease is renewed. Alert on nodes that are NotReady.',
      docs: docsAt('tasks/debug/debug-cluster'),
    },
  };
};
