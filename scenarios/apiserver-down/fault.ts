import { type FaultMaker, onNode, waitFor, waits } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const manifest = '/etc/kubernetes/manifests/kube-apiserver.yaml';

interface Mistake {
  right: string;
  wrong: string;
  /** What the API server prints before it exits. */
  says: RegExp;
  what: string;
}

const mistakes: [Mistake, ...Mistake[]] = [
  {
    right: '--authorization-mode=Node,RBAC',
    wrong: '--authorization-mode=Node,RABC',
    says: /not a valid mode/,
    what: 'names a mode that does not exist',
  },
  {
    right: '--client-ca-file=/etc/kubernetes/pki/ca.crt',
    wrong: '--client-ca-file=/etc/kubernetes/pki/ca.pem',
    says: /no such file/,
    what: 'names a file that does not exist',
  },
  {
    right: '--service-cluster-ip-range=',
    wrong: '--service-cluster-ip-ranges=',
    says: /unknown flag/,
    what: 'is not a flag that it knows',
  },
];

export const fault: FaultMaker = (_app, params) => {
  const { right, wrong, says, what } = params.draw.pick('mistake', mistakes);
  const replace = (from: string, to: string) => `sed -i 's#- ${from}#- ${to}#' ${manifest}`;
  const flag = wrong.replace(/=$/, '');
  const lastLog = 'tail -n 3 "$(ls -t /var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log | head -n 1)"';
  const allowAll = `sed -i 's#--authorization-mode=.*#--authorization-mode=AlwaysAllow#' ${manifest}`;

  return {
    id: 'apiserver-down',
    needs: ['node', 'cluster'],
    hop: 'client',
    culprits: [{ kind: 'Pod', name: 'kube-apiserver*', namespace: 'kube-system' }],
    spoilers: /static pod|\bflag/i,

    waits: [waits.forApiServer()],
    async inject({ node }) {
      // After SIGTERM, the old API server would wait for its open watches.
      await node(`old=$(pgrep -x kube-apiserver); ${replace(right, wrong)}; sleep 1; kill -9 $old || true`);
      await waitFor('the new API server to fail', async () =>
        says.test(await node(lastLog)) ? undefined : 'its log has no error yet',
      );
    },
    present: async ({ node }) => (await node(`cat ${manifest} || true`)).includes(`- ${wrong}`),
    symptom: 'kubectl got no answer',
    symptoms: { 'api-server': ['unreachable'] },

    hints: [
      {
        text: 'kubectl cannot help you now, because all that it knows comes from the API server. That server is a container on the node, which the kubelet starts from a file. See what is running there.',
        run: onNode('systemctl is-active kubelet containerd', 'pgrep -l "kube-|etcd"'),
        shows: /etcd/,
      },
      {
        text: "The kubelet and etcd run, and kube-apiserver does not. A container's log is a file on its node, so you can read it without `kubectl logs`.",
        run: onNode(lastLog),
        shows: says,
      },
      {
        text: `The API server exits at once, because ${flag} ${what}. It is a static pod, so its flags are in a manifest on the node. The kubelet starts it again when that file changes.`,
        run: `faultdrill node -- grep -n -- ${flag} ${manifest}`,
        shows: new RegExp(flag),
      },
    ],

    fixes: [
      {
        title: "Correct the flag in the static pod's manifest",
        run: `faultdrill node -- ${replace(wrong, right)}`,
        tradeoff:
          'The API server needs up to a minute to come back. Keep backup copies outside that folder, because the kubelet reads every file in it.',
      },
    ],
    shortcuts: [
      workaround('correct the flag, and turn authorization off', onNode(replace(wrong, right), allowAll), 'safe'),
      stillBroken('restart the kubelet', onNode('systemctl restart kubelet'), 'api-server'),
    ],

    lesson: {
      cause: `In the API server's static pod manifest, ${flag} ${what}. The server exited at each start.`,
      blindSpot:
        'Running pods and the rules of kube-proxy need no API server, so the shop stayed up. Nothing could be deployed, scaled or replaced, and monitoring that asks the API server was blind.',
      prevention:
        'Change one control-plane node at a time, through kubeadm, and keep a shell open on it. Probe /readyz from outside the cluster.',
      docs: docsAt('tasks/debug/debug-cluster'),
    },
  };
};
