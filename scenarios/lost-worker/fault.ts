import { commandsFor, type DrillContext, type FaultMaker, lines, nodesOf, onNamedNode, requires } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { untilNodesAreReady } from '../_shared/node-ready.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaledUpLater } from '../_shared/workloads.ts';

const file = '/etc/kubernetes/kubelet.conf';

export const fault: FaultMaker = (app, params) => {
  const {
    controlPlane,
    workers: [worker],
  } = nodesOf(params);
  requires(worker !== controlPlane, 'a cluster with a worker');
  const { kubectl, pods, patchPod } = commandsFor(params, app);
  const port = params.draw.pick('port', [6444, 8443, 16443]);
  const { scaleToZero, scaleUp } = scaledUpLater(app);
  const setPort = (to: number) => `sed -i -E '/server:/s/:[0-9]+$/:${to}/' ${file}`;
  const restart = 'systemctl restart kubelet';
  const present = async ({ node }: DrillContext) => (await node(`cat ${file} || true`, worker)).includes(`:${port}\n`);

  return {
    id: 'lost-worker',
    needs: ['node', 'cluster'],
    hop: 'pod',
    culprits: [],
    spoilers: /kubelet|kubeconfig/i,

    breakManifests: scaleToZero,
    async inject(context) {
      await context.node(lines(setPort(port), restart), worker);
      await scaleUp(context);
    },
    present,
    pending: untilNodesAreReady(present),
    symptom: 'no pod started on the worker',
    symptoms: noEndpoints,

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
      { title: 'restart the kubelet', run: onNamedNode(worker, restart), verdict: 'broken', caughtBy: 'endpoints' },
      { title: 'delete the Node', run: `kubectl delete node ${worker}`, verdict: 'broken', caughtBy: 'endpoints' },
      {
        title: 'restart with the right address, and put the wrong one back',
        run: lines(onNamedNode(worker, setPort(6443), restart, 'sleep 3', setPort(port))),
        verdict: 'workaround',
        caughtBy: 'cause',
      },
      {
        title: "move the pods to the control plane's node",
        run: patchPod({
          nodeSelector: { 'kubernetes.io/hostname': controlPlane },
          tolerations: [{ operator: 'Exists' }],
        }),
        verdict: 'workaround',
        caughtBy: 'cause',
      },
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
