import { commandsFor, type FaultMaker, resolveTarget } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';

export const fault: FaultMaker = (app, params) => {
  const { port } = resolveTarget(app);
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
    symptoms: { endpoints: /timed out/, 'cluster-ip': /timed out/, callers: /timed out/ },

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: "Ready endpoints and a timeout: that is the network path. A closed port would refuse at once. No NetworkPolicy exists, so go down a level. The kubelet's probes work because they start on the node; traffic between pods is forwarded by it.",
        run: 'faultdrill node -- iptables -L FORWARD -n -v --line-numbers',
        shows: new RegExp(`DROP.*dpt:${port}`),
      },
      {
        text: `One rule there is not Kubernetes's own. It drops forwarded TCP to port ${port}, and its packet counter rises with each request. The node is at fault here, so mending it by hand is the repair.`,
      },
    ],

    fixes: [
      {
        title: 'Delete the rule',
        run: `faultdrill node -- iptables -D ${match} -j DROP`,
        tradeoff: 'It works at once. Find out what added the rule, or it will be back.',
      },
    ],
    shortcuts: [
      {
        title: "use the node's network",
        run: patchPod({ hostNetwork: true }),
        verdict: 'workaround',
        caughtBy: 'non-root',
      },
      {
        title: 'put an ACCEPT rule above it',
        run: `faultdrill node -- iptables -I ${match} -j ACCEPT`,
        verdict: 'workaround',
        caughtBy: 'cause',
      },
    ],

    lesson: {
      cause: `A firewall rule on the node dropped forwarded packets for port ${port}.`,
      blindSpot:
        'No Kubernetes object was wrong. Probes start on the node and port-forward starts inside the pod, so neither is forwarded. A timeout, where you might expect a refusal, is the sign of the network path.',
      prevention: 'Manage node firewalls as code, and probe Services from a pod.',
    },
  };
};
