import { commandsFor, type FaultMaker, lines, waitFor } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaledUpLater } from '../_shared/workloads.ts';

const manifest = '/etc/kubernetes/manifests/kube-scheduler.yaml';
const right = '/etc/kubernetes/scheduler.conf';

export const fault: FaultMaker = (app, params) => {
  const { kubectl, pods, patchPod } = commandsFor(params, app);
  const wrong = `/etc/kubernetes/${params.draw.pick('file', ['scheduler.yaml', 'kube-scheduler.conf', 'sheduler.conf'])}`;
  const flag = (from: string, to: string) => `sed -i 's#--kubeconfig=${from}#--kubeconfig=${to}#' ${manifest}`;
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
      await context.node(flag(right, wrong));
      await waitFor(
        'the scheduler to end',
        async () => (await context.node(`pgrep -f -- '^kube-scheduler.* --kubeconfig=${right}' || true`)) || undefined,
      );
      await scaleUp(context);
    },
    present: async ({ node }) => (await node(`cat ${manifest} || true`)).includes(`--kubeconfig=${wrong}`),
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pods are Pending with no node, and with no event at all. A scheduler that could not place them would say so. Silence means that no scheduler is looking.',
        run: lines(`${kubectl} describe pods ${pods} | grep -E '^(Node|Events):'`, 'kubectl -n kube-system get pods'),
        shows: /Node: +<none>/,
      },
      {
        text: `The scheduler exits because its --kubeconfig names a file that is not there. It is a static pod: the kubelet runs it from a file on the node, and editing or deleting it with kubectl changes nothing.`,
        run: lines(
          'kubectl -n kube-system logs -l component=kube-scheduler --tail 2 || true',
          `faultdrill node -- grep /etc/kubernetes/ ${manifest}`,
        ),
        shows: new RegExp(wrong),
      },
    ],

    fixes: [
      {
        title: "Correct the path in the static pod's file",
        run: `faultdrill node -- ${flag(wrong, right)}`,
        tradeoff: 'The kubelet sees the change by itself. Keep any backup outside that folder, or it is run too.',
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
      cause: `The scheduler's static pod pointed at ${wrong}, which does not exist. With no scheduler, new pods got no node.`,
      blindSpot:
        'The node was Ready, the API answered, and running pods were untouched. The clue was an event that was missing.',
      prevention:
        'Change control-plane files through kubeadm or configuration management, and alert on pods that stay Pending.',
    },
  };
};
