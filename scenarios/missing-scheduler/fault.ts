import { commandsFor, type FaultMaker, lines, waitFor } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaledUpLater } from '../_shared/workloads.ts';

const manifest = '/etc/kubernetes/manifests/kube-scheduler.yaml';
const rightPath = '/etc/kubernetes/scheduler.conf';

export const fault: FaultMaker = (app, params) => {
  const { kubectl, pods, patchPod } = commandsFor(params, app);
  const wrongPath = `/etc/kubernetes/${params.draw.pick('file', ['scheduler.yaml', 'kube-scheduler.conf', 'sheduler.conf'])}`;
  const changePath = (from: string, to: string) => `sed -i 's#--kubeconfig=${from}#--kubeconfig=${to}#' ${manifest}`;
  const { scaleToZero, scaleUp } = scaledUpLater(app);
  const nodeName = "$(kubectl get nodes -o jsonpath='{.items[0].metadata.name}')";

  return {
    id: 'missing-scheduler',
    needs: ['node', 'cluster'],
    hop: 'pod',
    culprits: [{ kind: 'Pod', name: 'kube-scheduler*', namespace: 'kube-system' }],
    spoilers: /schedul|static pod/i,

    breakManifests: scaleToZero,
    async inject(context) {
      await context.node(changePath(rightPath, wrongPath));
      await waitFor(
        'the scheduler to exit',
        async () =>
          (await context.node(`pgrep -f -- '^kube-scheduler.* --kubeconfig=${rightPath}' || true`)) || undefined,
      );
      await scaleUp(context);
    },
    present: async ({ node }) => (await node(`cat ${manifest} || true`)).includes(`--kubeconfig=${wrongPath}`),
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pods are Pending, with no node and no events. A scheduler that cannot place a pod records a FailedScheduling event. With no event at all, probably no scheduler is running.',
        run: lines(`${kubectl} describe pods ${pods} | grep -E '^(Node|Events):'`, 'kubectl -n kube-system get pods'),
        shows: /Node: +<none>/,
      },
      {
        text: 'The scheduler exits because its --kubeconfig flag points to a file that does not exist. It is a static pod: the kubelet runs it from a manifest on the node. kubectl shows only a mirror of that pod, so editing or deleting it with kubectl does not fix it.',
        run: lines(
          'kubectl -n kube-system logs -l component=kube-scheduler --tail 2 || true',
          `faultdrill node -- grep /etc/kubernetes/ ${manifest}`,
        ),
        shows: new RegExp(wrongPath),
      },
    ],

    fixes: [
      {
        title: "Correct the path in the static pod's manifest",
        run: `faultdrill node -- ${changePath(wrongPath, rightPath)}`,
        tradeoff:
          'The kubelet notices the change and recreates the pod. Keep backup copies outside that directory, because the kubelet reads them as manifests too.',
      },
    ],
    shortcuts: [
      {
        title: 'set nodeName',
        run: patchPod({ nodeName: 'NODE' }).replace('NODE', `'${nodeName}'`),
        verdict: 'workaround',
        caughtBy: 'lasts',
      },
    ],

    lesson: {
      cause: `The scheduler's static pod manifest set --kubeconfig to ${wrongPath}, which did not exist. The scheduler could not start, so new pods were not assigned to a node.`,
      blindSpot:
        'The node was Ready, the API server answered, and running pods were not affected. The clue was that the Pending pods had no Scheduled or FailedScheduling event.',
      prevention:
        'Change control-plane files through kubeadm or configuration management, and alert on pods that stay Pending.',
    },
  };
};
