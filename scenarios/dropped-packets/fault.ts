import { commandsFor, type FaultMaker, resolveTarget } from 'faultdrill';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { name, port } = resolveTarget(app);
  const { patchPod } = commandsFor(params, app);
  const match = `FORWARD -p tcp --dport ${port}`;

  return {
    id: 'dropped-packets',
    needs: ['node'],
    hop: 'network',
    culprits: [],
    spoilers: /firewall|iptables|packets/i,

    async beforeWorkloads({ node }) {
      await node(`iptables --wait -I ${match} -j DROP`);
    },
    present: async ({ node }) => (await node('iptables --wait -S FORWARD')).includes(`--dport ${port} -j DROP`),
    symptom: 'connections timed out',
    symptoms: { endpoints: ['timed out'], 'cluster-ip': ['timed out'], callers: ['timed out'] },

    hints: [
      {
        text: `Calls time out, and nothing refuses them. First rule out the Kubernetes objects: are the ${name} pods Ready, and does the Service list them with the right port?`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: "The endpoints are ready and connections time out, which points to the network path. A closed port would refuse the connection immediately. There is no NetworkPolicy, so check the node. The kubelet's probes pass because they start on the node itself. Traffic between pods is forwarded by the node, so it goes through the iptables FORWARD chain.",
        run: 'faultdrill node -- iptables -L FORWARD -n -v --line-numbers',
        shows: new RegExp(`DROP.*dpt:${port}`),
      },
      {
        text: `One rule in the FORWARD chain drops TCP packets to port ${port}, and has no comment that says why. The other rules belong to kube-proxy and to the security team, and must stay. The fault is on the node itself, so a manual change on the node is the correct fix.`,
      },
    ],

    fixes: [
      {
        title: 'Delete the iptables rule',
        run: `faultdrill node -- iptables -D ${match} -j DROP`,
        tradeoff: 'It takes effect immediately. Find out what added the rule, or it may be added again.',
      },
    ],
    shortcuts: [
      workaround('flush the FORWARD chain', 'faultdrill node -- iptables -F FORWARD', 'safe'),
      workaround('set hostNetwork on the pod', patchPod({ hostNetwork: true }), 'non-root'),
      workaround(
        'insert an ACCEPT rule before the DROP rule',
        `faultdrill node -- iptables -I ${match} -j ACCEPT`,
        'cause',
      ),
    ],

    lesson: {
      cause: `A firewall rule on the node dropped forwarded packets for port ${port}.`,
      blindSpot:
        'No Kubernetes object was wrong. Readiness probes start on the node, and `kubectl port-forward` connects from inside the pod\'s network namespace, so neither goes through the FORWARD chain. A timeout instead of "connection refused" usually means that packets are dropped on the way.',
      prevention: 'Manage node firewalls as code, and test Services from a pod.',
      docs: docsAt('tasks/debug/debug-application/debug-service'),
    },
  };
};
