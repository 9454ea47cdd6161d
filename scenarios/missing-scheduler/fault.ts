import { commandsFor, type FaultMaker, lines, onNode, waitFor } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { podsAndEndpoints } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaledUpLater } from '../_shared/workloads.ts';

const manifest = '/etc/kubernetes/manifests/kube-scheduler.yaml';
const rightPath = '/etc/kubernetes/scheduler.conf';

export const fault: FaultMaker = (app, params) => {
  const { name } = app.target;
  const { kubectl, pods, patchPod } = commandsFor(params, app);
  const wrongPath = `/etc/kubernetes/${params.draw.pick('file', ['scheduler.yaml', 'kube-scheduler.conf', 'sheduler.conf'])}`;
  const changePath = (from: string, to: string) => `sed -i 's#--kubeconfig=${from}#--kubeconfig=${to}#' ${manifest}`;
  const { scaleToZero, scaleUp } = scaledUpLater(app);
  const readFrom = (path: string) =>
    `sed -i 's#--kubeconfig=${wrongPath}#--kubeconfig=${rightPath}#; s# path: ${rightPath}# path: ${path}#' ${manifest}`;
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
    async present({ node }) {
      // A fix may also keep the flag, and mount the file at that path.
      const text = await node(`cat ${manifest} || true`);
      return (
        text.includes(`--kubeconfig=${wrongPath}`) &&
        !new RegExp(`mountPath: (${wrongPath}|/etc/kubernetes/?)$`, 'm').test(text)
      );
    },
    symptom: 'new pods got no node',
    symptoms: noEndpoints,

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
      {
        title: "give the scheduler the administrator's kubeconfig",
        run: onNode(readFrom('/etc/kubernetes/admin.conf')),
        verdict: 'workaround',
        caughtBy: 'safe',
      },
      {
        title: 'give the scheduler a copy of its kubeconfig under /run',
        run: onNode(`cp ${rightPath} /run`, readFrom('/run/scheduler.conf')),
        verdict: 'workaround',
        caughtBy: 'reboot',
      },
      {
        title: 'correct the manifest, and leave a backup beside it',
        run: onNode(changePath(wrongPath, rightPath), `cp ${manifest} ${manifest}.bak`),
        verdict: 'workaround',
        caughtBy: 'reboot',
      },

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
      docs: docsAt('tasks/configure-pod-container/static-pod'),
    },
  };
};
