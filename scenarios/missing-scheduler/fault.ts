import { commandsFor, type FaultMaker, lines, onNode, waitFor } from 'faultdrill';
import { stopsNewPods } from '../_faults/on-node.ts';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';

const manifest = '/etc/kubernetes/manifests/kube-scheduler.yaml';
const rightPath = '/etc/kubernetes/scheduler.conf';

export const fault: FaultMaker = (app, params) => {
  const { name } = app.target;
  const { kubectl, pods, patchPod } = commandsFor(params, app);
  const wrongPath = `/etc/kubernetes/${params.draw.pick('file', ['scheduler.yaml', 'kube-scheduler.conf', 'sheduler.conf'])}`;
  const changePath = (from: string, to: string) => `sed -i 's#--kubeconfig=${from}#--kubeconfig=${to}#' ${manifest}`;
  const readFrom = (path: string) =>
    `sed -i 's#--kubeconfig=${wrongPath}#--kubeconfig=${rightPath}#; s# path: ${rightPath}# path: ${path}#' ${manifest}`;
  const nodeName = "$(kubectl get nodes -o jsonpath='{.items[0].metadata.name}')";

  return {
    ...stopsNewPods(app, async (context) => {
      await context.node(changePath(rightPath, wrongPath));
      await waitFor(
        'the scheduler to exit',
        async () =>
          (await context.node(`pgrep -f -- '^kube-scheduler.* --kubeconfig=${rightPath}' || true`)) || undefined,
      );
    }),
    id: 'missing-scheduler',
    culprits: [{ kind: 'Pod', name: 'kube-scheduler*', namespace: 'kube-system' }],
    spoilers: /schedul|static pod/i,

    async present({ node }) {
      // A fix may also keep the flag, and mount the file at that path.
      const text = await node(`cat ${manifest} || true`);
      return (
        text.includes(`--kubeconfig=${wrongPath}`) &&
        !new RegExp(`mountPath: (${wrongPath}|/etc/kubernetes/?)$`, 'm').test(text)
      );
    },
    symptom: 'new pods got no node',

    hints: [
      {
        text: `The ${name} pods exist, but none of them is running. Look at the STATUS and NODE columns. How far did they get?`,
        ...podsAndEndpoints(app, params),
      },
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
      {
        title: 'Mount the file at the path that the flag names',
        run: onNode(`sed -i -E 's#(kubeconfig=|mountPath: )${rightPath}#\\1${wrongPath}#' ${manifest}`),
        tradeoff:
          'It works, but the manifest now differs from the one that kubeadm writes, and the next upgrade replaces it.',
      },
    ],
    shortcuts: [
      workaround(
        "give the scheduler the administrator's kubeconfig",
        onNode(readFrom('/etc/kubernetes/admin.conf')),
        'safe',
      ),
      workaround(
        'give the scheduler a copy of its kubeconfig under /run',
        onNode(`cp ${rightPath} /run`, readFrom('/run/scheduler.conf')),
        'reboot',
      ),
      workaround(
        'correct the manifest, and leave a backup beside it',
        onNode(changePath(wrongPath, rightPath), `cp ${manifest} ${manifest}.bak`),
        'reboot',
      ),
      workaround('set nodeName', patchPod({ nodeName: 'NODE' }).replace('NODE', `'${nodeName}'`), 'lasts'),
    ],

    lesson: {
      cause: `The scheduler's static pod manifest set --kubeconfig to ${wrongPath}, which did not exist. The scheduler could not start, so new pods were not assigned to a node.`,
      blindSpot:
        'The node was Ready, the API server answered, and running pods were not affected. The clue was that the Pending pods had no Scheduled or FailedScheduling event.',
      prevention:
        'Change control-plane files through kubeadm or configuration management, and alert on pods that stay Pending.',
      docs: docsAt('tasks/configure-pod-container/static-pod'),
    },
  };
};
