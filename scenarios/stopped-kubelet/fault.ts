import { type DrillContext, type FaultMaker, isReady, lines } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaledUpLater } from '../_shared/workloads.ts';

const dropIn = '/etc/systemd/system/kubelet.service.d/30-site.conf';

const present = async ({ node }: DrillContext): Promise<boolean> =>
  (await node('systemctl is-active kubelet || true')) !== 'active';

export const fault: FaultMaker = (app, params) => {
  const script = params.draw.pick('script', [
    '/opt/site/preflight',
    '/usr/local/bin/check-disks',
    '/opt/agent/register',
  ]);
  const { scaleToZero, scaleUp } = scaledUpLater(app);
  const reload = 'faultdrill node -- sh -c "systemctl daemon-reload && systemctl restart kubelet"';
  const byHand = [
    'systemctl stop kubelet',
    '. /var/lib/kubelet/kubeadm-flags.env',
    'setsid -f kubelet --config /var/lib/kubelet/config.yaml --kubeconfig /etc/kubernetes/kubelet.conf $KUBELET_KUBEADM_ARGS </dev/null >/dev/null 2>&1',
  ];

  return {
    id: 'stopped-kubelet',
    needs: ['node', 'cluster'],
    hop: 'pod',
    culprits: [],
    spoilers: /kubelet|systemd/i,

    breakManifests: scaleToZero,
    async inject(context) {
      await context.node(`
        mkdir -p $(dirname ${dropIn})
        printf '[Service]\\nExecStartPre=${script}\\nRestartSec=5\\n' >${dropIn}
        systemctl daemon-reload
        systemctl restart kubelet || true`);
      await scaleUp(context);
    },
    present,
    async pending(context) {
      if (await present(context)) return undefined;
      const [nodes, dns] = await Promise.all([
        context.kube.list('Node'),
        context.kube.in('kube-system').list('Pod', { 'k8s-app': 'kube-dns' }),
      ]);
      return nodes.every(isReady) && dns.some(isReady)
        ? undefined
        : { what: "the node and the cluster's own pods are still coming back" };
    },
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pods are Pending, but they have been given a node, and no event follows "Scheduled". Starting them is the job of that node\'s kubelet, which is not a pod but a systemd service. Within a minute the node turns NotReady.',
        // The status shows only the latest attempt, which may have just begun. The journal has those that failed.
        run: lines(
          'kubectl get nodes',
          'faultdrill node -- systemctl status kubelet --no-pager --lines 0 || true',
          'faultdrill node -- journalctl --unit kubelet --no-pager --lines 12',
        ),
        shows: /203\/EXEC/,
      },
      {
        text: `The unit fails before the kubelet is even run. A drop-in file adds a step, ${script}, that does not exist. systemd must be told to read its files again after you change them.`,
        run: 'faultdrill node -- systemctl cat kubelet --no-pager',
        shows: /30-site.conf/,
      },
    ],

    fixes: [
      {
        title: 'Remove the drop-in, and restart the unit',
        run: lines(`faultdrill node -- rm ${dropIn}`, reload),
        tradeoff: 'The node is as it was built.',
      },
      {
        title: 'Make the step optional, and restart the unit',
        run: lines(`faultdrill node -- sed -i 's/ExecStartPre=/ExecStartPre=-/' ${dropIn}`, reload),
        tradeoff: 'The step runs if its script is ever installed, and can never again stop the node.',
      },
    ],
    shortcuts: [
      {
        title: 'start the kubelet by hand, outside its unit',
        run: `faultdrill node -- sh -c '${byHand.join('; ')}'`,
        verdict: 'workaround',
        caughtBy: 'cause',
      },
    ],

    lesson: {
      cause: `A drop-in made the kubelet's unit run ${script} first. It does not exist, so the kubelet never started, and nor did any new pod.`,
      blindSpot:
        'Containers that were running kept running, the API server among them, and their status stayed frozen as it last was. Everything that kubectl shows of a node comes from its kubelet.',
      prevention: 'Change node configuration on one node first, and alert on NotReady.',
    },
  };
};
