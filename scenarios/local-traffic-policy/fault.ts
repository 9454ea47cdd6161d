import type { Controller } from 'faultdrill';
import { commandsFor, type FaultMaker, lines, liveService, matchesSelector, nodesOf, requires } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { everyNode } from './every-node.ts';

/** With this policy each node needs a pod. Pods that merely happen to be on every node may not be after the next rollout. */
function coversNodes({ spec: { replicas = 1, template } }: Controller, nodes: number): boolean {
  const { affinity, topologySpreadConstraints = [] } = template.spec;
  const rules = [
    ...(affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...topologySpreadConstraints.filter(
      ({ maxSkew, whenUnsatisfiable }) => maxSkew === 1 && whenUnsatisfiable === 'DoNotSchedule',
    ),
  ];
  const isApart = rules.some(
    ({ topologyKey, labelSelector }) =>
      topologyKey === 'kubernetes.io/hostname' &&
      labelSelector &&
      matchesSelector(labelSelector, template.metadata?.labels),
  );
  return isApart && replicas >= nodes;
}

export const fault: FaultMaker = (app, params) => {
  requires(app.target.name === 'web', "the bookshop's nginx as the target");
  const { controlPlane, workers } = nodesOf(params);
  requires(workers.length > 1, 'a cluster with two workers');
  const { kubectl, workload, pods, patch, patchPod, awaitRollout } = commandsFor(params, app);
  const addresses = `kubectl get nodes -o jsonpath='{.items[*].status.addresses[?(@.type=="InternalIP")].address}'`;

  return {
    id: 'local-traffic-policy',
    needs: ['node', 'cluster'],
    hop: 'service',
    culprits: [{ kind: 'Service', name: 'web' }],
    repairs: [{ kind: 'Deployment', name: 'web' }],
    spoilers: /TrafficPolicy|traffic policy/i,

    breakManifests: (manifests) =>
      void Object.assign(manifests.get('Service').spec, { externalTrafficPolicy: 'Local' }),
    async present(context) {
      const [service, deployment] = await Promise.all([liveService(context), context.kube.get('Deployment', 'web')]);
      return (
        service?.spec.externalTrafficPolicy === 'Local' && !(deployment && coversNodes(deployment, workers.length + 1))
      );
    },
    checks: [everyNode],
    symptom: 'only some nodes answered from outside',
    symptoms: { 'every-node': ['one node answers'], 'cluster-ip': 'passes' },

    hints: [
      {
        text: "Try the NodePort of each node in turn, as the load balancer does. This does it from the control plane's node. A request to a node's own address does not count as coming from outside.",
        run: `for address in $(${addresses}); do echo "$address: $(faultdrill node -- curl -s -m 2 http://$address:${params.nodePort}/)"; done`,
        shows: /: $/m,
      },
      {
        text: 'One worker answers, and the other drops the request. See what the first one has that the other lacks.',
        run: lines(`${kubectl} get pods ${pods} -o wide`, 'kubectl get nodes -o wide'),
        shows: /worker/,
      },
      {
        text: "The Service has `externalTrafficPolicy: Local`. A node then sends outside traffic only to its own pods, which keeps the client's address. A node with no such pod drops it, and relies on the load balancer to notice.",
        run: `${kubectl} describe service web | grep 'Traffic Policy'`,
        shows: /Local/,
      },
    ],

    fixes: [
      {
        title: 'Go back to the Cluster policy',
        run: patch('service/web', { spec: { externalTrafficPolicy: 'Cluster' } }),
        tradeoff:
          "Every node passes traffic on, and nginx sees a node's address as the client. The load balancer can send the real one in a header.",
      },
    ],
    shortcuts: [
      stillBroken(
        'pin the pod to the node that you test',
        patchPod({
          nodeSelector: { 'kubernetes.io/hostname': controlPlane },
          tolerations: [{ operator: 'Exists' }],
        }),
        'every-node',
      ),
      workaround(
        'run so many replicas that they happen to cover the nodes',
        lines(
          patchPod({ tolerations: [{ operator: 'Exists' }] }),
          awaitRollout(),
          `${kubectl} scale ${workload} --replicas 6`,
        ),
        'cause',
      ),
      stillBroken('run more replicas', `${kubectl} scale ${workload} --replicas 3`, 'every-node'),
    ],

    lesson: {
      cause:
        'The Service had `externalTrafficPolicy: Local`, so only the node that ran the nginx pod answered on the NodePort.',
      blindSpot:
        'The policy does not apply to traffic from pods or from the node itself, so every test from inside the cluster passed. On one node, it makes no difference at all.',
      prevention:
        'Use Local only behind a load balancer that checks each node, or with a pod on every node. Monitor from outside the cluster.',
      docs: docsAt('tutorials/services/source-ip'),
    },
  };
};
