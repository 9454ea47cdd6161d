// Traffic between pods: under a NetworkPolicy, and from one node to another.
import { wasDropped } from '../../../verifiers/denied.ts';
import { fail, type Observation, pass } from '../../api/observation.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { Probe, policySeconds, probeNamespace, type Send } from '../../probe/probe.ts';
import type { Reply, Request } from '../../traffic/request.ts';
import { scaled } from '../../util/deadline.ts';
import { pollPatiently } from '../../util/poll.ts';
import { type Trial, trialOf } from './trial.ts';

/** The pods listen on the open port. At the closed one a packet that arrives is refused at once. */
const [open, closed] = [8080, 9];
const labels = { 'faultdrill/trial': 'true' };
const name = 'trial';

async function addressOf({ kube }: Cluster, pod: string): Promise<string> {
  const address = (await kube.in(probeNamespace).get('Pod', pod))?.status?.podIP;
  if (!address) throw new Error(`the pod ${pod} has no address`);
  return address;
}

const connect = (host: string, port: number): Request => ({ protocol: 'tcp', host, port, send: '', timeoutMs: 1000 });
const lookUp: Request = { protocol: 'dns', host: 'kubernetes.default.svc.cluster.local', port: 53 };
const isAnswered = (reply?: Reply): boolean => reply?.outcome === 'answered';

/** Whether the reply becomes as wanted. kindnet may still be starting, so it gets longer than a new pod does. */
const becomes = (send: Send, request: Request, isWanted: (reply?: Reply) => boolean): Promise<boolean> =>
  pollPatiently(async () => isWanted((await send([request]))[0]), Boolean, { seconds: scaled(3 * policySeconds) });

/** kindnet's last error usually names what the kernel lacks. */
async function notEnforced({ kubectl }: Cluster, what: string): Promise<Observation> {
  const log = await kubectl(['logs', '--namespace', 'kube-system', '--selector', 'app=kindnet', '--tail', '200']).catch(
    () => '',
  );
  const error = log.split('\n').findLast((line) => /error|fail|could not/i.test(line));
  return fail(
    `${what} got through, although a policy forbids it.${error ? ` kindnet's log has: ${error.slice(0, 300)}` : ''}`,
  );
}

export const policies: Trial<'ingress-policy' | 'egress-policy' | 'allowed-traffic'> = {
  ids: ['ingress-policy', 'egress-policy', 'allowed-traffic'],
  run: ({ cluster, probe }) =>
    probe.withPod({ namespace: probeNamespace, labels }, async (fromPod, pod) => {
      const kube = cluster.kube.in(probeNamespace);
      const fromPeer: Send = (requests) => probe.send(requests);
      const [own, peer] = await Promise.all([addressOf(cluster, pod), addressOf(cluster, 'probe')]);
      const blocked: string[] = [];
      const mustArrive = async (what: string, send: Send, request: Request) => {
        if (!(await becomes(send, request, isAnswered))) blocked.push(what);
      };
      const allowOnly = (rules: object) =>
        kube.apply({
          apiVersion: 'networking.k8s.io/v1',
          kind: 'NetworkPolicy',
          metadata: { name },
          spec: { podSelector: { matchLabels: labels }, ...rules },
        });
      const toOpenPort = [{ ports: [{ port: open }] }];

      const before = await Promise.all([fromPeer([connect(own, closed)]), fromPod([connect(peer, closed)])]);
      if (before.flat().some(wasDropped)) throw new Error('two pods do not reach each other even without a policy');
      try {
        await allowOnly({ policyTypes: ['Ingress'], ingress: toOpenPort });
        const keepsOut = await becomes(fromPeer, connect(own, closed), wasDropped);
        await Promise.all([
          mustArrive('a connection that an ingress policy allows', fromPeer, connect(own, open)),
          mustArrive('a connection from a pod that has only an ingress policy', fromPod, connect(peer, open)),
          mustArrive('a DNS query from a pod that has only an ingress policy', fromPod, lookUp),
        ]);
        await allowOnly({ policyTypes: ['Egress'], egress: toOpenPort });
        const keepsIn = await becomes(fromPod, connect(peer, closed), wasDropped);
        await mustArrive('a connection that an egress policy allows', fromPod, connect(peer, open));
        const dropped = pass('A forbidden connection got no answer.');
        return {
          'ingress-policy': keepsOut ? dropped : await notEnforced(cluster, 'A connection to a pod'),
          'egress-policy': keepsIn ? dropped : await notEnforced(cluster, 'A connection from a pod'),
          'allowed-traffic': blocked[0]
            ? fail(`These got no answer: ${blocked.join('; ')}.`)
            : pass('Allowed connections and DNS queries were answered, in both directions.'),
        };
      } finally {
        await kube.remove('NetworkPolicy', name);
      }
    }),
};

export const nodeTraffic = trialOf('node-traffic', ({ cluster, images, probe }) => {
  const workers = cluster.nodes.slice(1).map((node) => node.name);
  const onWorker = new Probe(cluster.api, cluster.kube, { images, nodes: workers });
  return onWorker.withPod({ namespace: probeNamespace }, async (fromWorker, pod) => {
    const [own, peer] = await Promise.all([addressOf(cluster, pod), addressOf(cluster, 'probe')]);
    const arrivals = await Promise.all([
      becomes(fromWorker, connect(peer, open), isAnswered),
      becomes((requests) => probe.send(requests), connect(own, open), isAnswered),
    ]);
    return arrivals.every(Boolean)
      ? pass('Pods on two nodes reached each other.')
      : fail('A connection between pods on two nodes got no answer.');
  });
});
