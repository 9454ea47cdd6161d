import { type DrillContext, type FaultMaker, isReady, lines, onNode } from 'faultdrill';
import { stopsNewPods } from '../_faults/on-node.ts';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';

const dropIn = '/etc/systemd/system/kubelet.service.d/30-site.conf';

const present = async ({ node }: DrillContext): Promise<boolean> =>
  (await node('systemctl is-active kubelet || true')) !== 'active';

export const fault: FaultMaker = (app, params) => {
  const { name } = app.target;
  const script = params.draw.pick('script', [
    '/opt/site/preflight',
    '/usr/local/bin/check-disks',
    '/opt/agent/register',
  ]);
  const reload = 'faultdrill node -- sh -c "systemctl daemon-reload && systemctl restart kubelet"';
  const restart = 'systemctl daemon-reload; systemctl restart kubelet';
  const byHand = [
    'systemctl stop kubelet',
    '. /var/lib/kubelet/kubeadm-flags.env',
    'setsid -f kubelet --config /var/lib/kubelet/config.yaml --kubeconfig /etc/kubernetes/kubelet.conf $KUBELET_KUBEADM_ARGS </dev/null >/dev/null 2>&1',
  ];

  return {
    ...stopsNewPods(app, ({ node }) =>
      node(`
        mkdir -p $(dirname ${dropIn})
        printf '[Service]\\nExecStartPre=${script}\\nRestartSec=5\\n' >${dropIn}
        systemctl daemon-reload
        systemctl restart kubelet || true`),
    ),
    id: 'stopped-kubelet',
    spoilers: /kubelet|systemd/i,

    present,
    async pending(context) {
      if (await present(context)) return undefined;
      const [nodes, dns] = await Promise.all([
        context.kube.list('Node'),
        context.kube.in('kube-system').list('Pod', { 'k8s-app': 'kube-dns' }),
      ]);
      // Waiting would not bring back DNS pods that the player has removed.
      const wanted = dns.filter(({ metadata }) => !metadata.deletionTimestamp);
      return nodes.every(isReady) && (wanted.length === 0 || wanted.some(isReady))
        ? undefined
        : { what: "the node or the cluster's DNS pods are not Ready yet" };
    },
    symptom: 'new pods did not start',

    hints: [
      {
        text: `The ${name} pods exist, but no container has started. Look at the STATUS and NODE columns. Has each pod been given a node?`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: 'The pods are Pending, but they are assigned to a node, and "Scheduled" is their last event. The kubelet on that node should start them next. The kubelet is a systemd service, not a pod, so check it on the node. If it is down, the node becomes NotReady within about a minute.',
        // `systemctl status` shows only the latest start, which may not have failed yet. The journal shows them all.
        run: lines(
          'kubectl get nodes',
          'faultdrill node -- systemctl status kubelet --no-pager --lines 0 || true',
          'faultdrill node -- journalctl --unit kubelet --no-pager --lines 12',
        ),
        shows: /203\/EXEC/,
      },
      {
        text: `The systemd unit could not start the kubelet. One of its drop-in files adds an ExecStartPre command, ${script}, which does not exist. After you change a unit's files, run \`systemctl daemon-reload\`.`,
        run: 'faultdrill node -- systemctl cat kubelet --no-pager',
        shows: /30-site.conf/,
      },
    ],

    fixes: [
      {
        title: 'Delete the drop-in file, and restart the kubelet',
        run: lines(`faultdrill node -- rm ${dropIn}`, reload),
        tradeoff: 'The node returns to its original configuration.',
      },
      {
        title: 'Make the ExecStartPre command optional, and restart the kubelet',
        run: lines(`faultdrill node -- sed -i 's/ExecStartPre=/ExecStartPre=-/' ${dropIn}`, reload),
        tradeoff:
          'The script runs if it is installed later. systemd ignores its failure, so the kubelet starts either way.',
      },
    ],
    shortcuts: [
      fragileWorkaround(
        'provide the script through a link under /run',
        onNode(`mkdir -p $(dirname ${script})`, 'ln -s /bin/true /run/script', `ln -s /run/script ${script}`, restart),
        'reboot',
      ),
      fragileWorkaround(
        'move the drop-in file away, restart the kubelet, and move the file back',
        onNode(`mv ${dropIn} /root`, restart, `mv /root/30-site.conf ${dropIn}`),
        'reboot',
      ),
      fragileWorkaround(
        'delete the drop-in file, restart the kubelet, and disable its unit',
        onNode(`rm ${dropIn}`, restart, 'systemctl disable kubelet'),
        'reboot',
      ),
      fragileWorkaround(
        'override the drop-in file under /run',
        onNode(
          'mkdir -p /run/systemd/system/kubelet.service.d',
          'printf "[Service]\\nExecStartPre=\\n" >/run/systemd/system/kubelet.service.d/99-fix.conf',
          restart,
        ),
        'reboot',
      ),
      workaround('start the kubelet by hand, outside systemd', onNode(...byHand), 'cause'),
    ],

    lesson: {
      cause: `A systemd drop-in file made the kubelet's unit run ${script} first. That script did not exist, so the kubelet never started, and no new pod could start.`,
      blindSpot:
        'Existing containers kept running, including the API server. The kubelet is what reports container status, so kubectl still showed those pods as Running. The node became NotReady only after the control plane had missed its heartbeats for most of a minute.',
      prevention: 'Test node configuration changes on one node first, and alert on nodes that are NotReady.',
      docs: docsAt('setup/production-environment/tools/kubeadm/kubelet-integration'),
    },
  };
};
