import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  isReady,
  isSubset,
  lines,
  livePods,
  liveTemplate,
  nodesOf,
  requires,
  resolveTarget,
} from 'faultdrill';
import { docsAt, podWarnings } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, patchPod } = commandsFor(params, app);
  const [, poolNode] = nodesOf(params).workers;
  requires(poolNode, 'a cluster with two workers');
  const pool = params.draw.pick('pool', ['payments', 'card-data', 'pci']);
  const taint = { key: 'dedicated', value: pool, effect: 'NoSchedule' };
  const toleration = { ...taint, operator: 'Equal' };
  const wrong = params.draw.pick('mistake', [
    undefined,
    { ...toleration, effect: 'NoExecute' },
    { ...toleration, key: 'pool' },
  ]);
  const tolerationsOf = async (context: DrillContext) => (await liveTemplate(context))?.spec.tolerations ?? [];
  const isTainted = async ({ kube }: DrillContext) =>
    (await kube.get('Node', poolNode))?.spec?.taints?.some((each) => isSubset(each, taint)) ?? false;

  return {
    id: 'untolerated-taint',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /taint|tolerat/i,

    prepareManifests(manifests) {
      useRecreate(manifests);
      Object.assign(manifests.template().spec, { nodeSelector: { pool }, tolerations: [toleration] });
    },
    breakManifests(manifests) {
      const { spec } = manifests.template();
      if (wrong) spec.tolerations = [wrong];
      else delete spec.tolerations;
    },
    prepareCluster: ({ kube }) =>
      kube.patch('Node', poolNode, { metadata: { labels: { pool } }, spec: { taints: [taint] } }),
    async present(context) {
      const tolerates = (await tolerationsOf(context)).some(
        ({ key, operator, value, effect }) =>
          (!key || key === taint.key) &&
          (operator === 'Exists' || value === pool) &&
          (!effect || effect === taint.effect),
      );
      return (
        !tolerates &&
        (await isTainted(context)) &&
        (await liveTemplate(context))?.spec.nodeSelector?.pool === pool &&
        (await context.kube.list('Node', { pool })).length === 1
      );
    },
    checks: [
      guard('pool', 'The API has its node to itself', async (context) => {
        if (!(await isTainted(context))) return 'Any pod can now be scheduled to the node that is set aside.';
        const [pods, template] = await Promise.all([livePods(context), liveTemplate(context)]);
        const isPinned = JSON.stringify([
          template?.spec.nodeSelector,
          template?.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
        ]).includes(`"${pool}"`);
        const isShared = (await context.kube.list('Node', { pool })).length > 1;
        if (!isPinned || isShared || pods.some((pod) => isReady(pod) && pod.spec.nodeName !== poolNode))
          return `${name} can now run on nodes that are not meant for it.`;
        return (
          (await tolerationsOf(context)).some(({ key }) => !key) &&
          `${name} now tolerates every taint, so its pods would stay on a node that has failed.`
        );
      }),
    ],
    symptom: 'the pods stayed Pending',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pods are Pending, although three nodes are Ready. The scheduler's event gives a reason for each node.`,
        ...podWarnings(app, params, /untolerated taint/),
      },
      {
        text: "The pods ask for one pool of nodes, and a taint keeps them off it. Compare the nodes' labels and taints with what the pods select and tolerate.",
        run: lines(
          'kubectl get nodes -o custom-columns=NAME:.metadata.name,POOL:.metadata.labels.pool,TAINTS:.spec.taints',
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.nodeSelector} {.spec.template.spec.tolerations}{"\\n"}'`,
        ),
        shows: /dedicated/,
      },
      {
        text: `The taint dedicated=${pool}:NoSchedule is what keeps other pods away, so it must stay. A node selector only draws a pod to a node. The pod also needs a toleration whose key, value and effect all match, and ${wrong ? `its ${wrong.key === taint.key ? 'effect' : 'key'} does not` : 'it has none'}.`,
      },
    ],

    fixes: [
      {
        title: "Tolerate the pool's taint",
        run: patchPod({ tolerations: [toleration] }),
        tradeoff: 'The pods may use exactly this pool.',
      },
      {
        title: 'Tolerate that key with any value',
        run: patchPod({ tolerations: [{ key: taint.key, operator: 'Exists' }] }),
        tradeoff: "It also opens other teams' dedicated nodes, so only the node selector keeps the pods off those.",
      },
    ],
    shortcuts: [
      workaround('remove the taint', `kubectl taint node ${poolNode} dedicated-`, 'pool'),
      workaround('remove the node selector', patchPod({ nodeSelector: null }), 'pool'),
      workaround('tolerate everything', patchPod({ tolerations: [{ operator: 'Exists' }] }), 'pool'),
    ],

    lesson: {
      cause: `${name} selected the pool ${pool}, but did not tolerate its taint. The selector ruled out every other node, and the taint ruled out that one.`,
      blindSpot:
        'Every node was Ready and had room. Nothing checks a toleration against the taints that exist, so a missing or wrong one is accepted.',
      prevention:
        'Keep the selector and the toleration of a pool together in one template, or let an admission policy add both.',
      docs: docsAt('concepts/scheduling-eviction/taint-and-toleration'),
    },
  };
};
