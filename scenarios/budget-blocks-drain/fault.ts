import {
  commandsFor,
  type DrillContext,
  drains,
  type FaultMaker,
  guard,
  type KubeObject,
  type LabelSelector,
  labelSelector,
  lines,
  liveTemplate,
  matchesSelector,
  nodesOf,
  requires,
  resolveTarget,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { usePreStop } from '../_shared/workloads.ts';

interface BudgetStatus {
  desiredHealthy?: number;
  expectedPods?: number;
}

/** The status of each budget that covers the target's pods. */
async function budgetsOf(context: DrillContext): Promise<BudgetStatus[]> {
  const [budgets, template] = await Promise.all([context.kube.list('PodDisruptionBudget'), liveTemplate(context)]);
  return budgets
    .filter(({ spec }) => matchesSelector((spec as { selector?: LabelSelector }).selector, template?.metadata?.labels))
    .map(({ status }) => status as BudgetStatus);
}

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector } = resolveTarget(app);
  requires(nodesOf(params).workers.length > 1, 'a cluster with two workers');
  const { kubectl, workload, pods, patch } = commandsFor(params, app);
  const [field, value] = params.draw.pick<[string, string | number]>('rule', [
    ['minAvailable', 2],
    ['maxUnavailable', 0],
    ['minAvailable', '75%'],
  ]);
  const budget = (rule: object): KubeObject => ({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name, labels: { team: app.team } },
    spec: { selector: { matchLabels: selector }, ...rule },
  });
  const setRule = (rule: object) =>
    patch(`poddisruptionbudget/${name}`, { spec: { minAvailable: null, maxUnavailable: null, ...rule } });

  return {
    id: 'budget-blocks-drain',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind: 'PodDisruptionBudget', name }],
    repairs: [{ kind, name }],
    spoilers: /budget|\bpdb\b/i,

    prepareManifests(manifests) {
      usePreStop(manifests);
      const spread = { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' };
      manifests.template().spec.topologySpreadConstraints = [
        { ...spread, labelSelector: { matchLabels: selector }, matchLabelKeys: ['pod-template-hash'] },
      ];
      manifests.add(budget({ maxUnavailable: 1 }));
    },
    breakManifests: (manifests) => manifests.add(budget({ [field]: value })),
    present: async (context) =>
      (await budgetsOf(context)).some(
        ({ desiredHealthy = 0, expectedPods = 0 }) => desiredHealthy > 0 && desiredHealthy >= expectedPods,
      ),
    checks: [
      drains(name, { app: name, path: '/api/orders' }),
      guard(
        'protected',
        'Two drains at once cannot take every pod',
        async (context) =>
          !(await budgetsOf(context)).some(({ desiredHealthy = 0 }) => desiredHealthy > 0) &&
          `No disruption budget keeps a pod of ${name} running any more.`,
      ),
    ],
    symptom: 'a drain never finished',
    symptoms: { drain: ['unfinished'] },

    hints: [
      {
        text: 'A drain does not delete pods. It asks the API server to evict them, and that can be refused. A dry run shows the answer, and changes nothing.',
        run: `kubectl drain $(${kubectl} get pods ${pods} -o jsonpath='{.items[0].spec.nodeName}') --pod-selector ${labelSelector(selector)} --dry-run=server --timeout 1s || true`,
        shows: /disruption budget/,
      },
      {
        text: 'A PodDisruptionBudget says how many pods must stay up during planned work. Look at how many disruptions this one allows while every pod is healthy.',
        run: `${kubectl} get poddisruptionbudgets`,
        shows: /ALLOWED DISRUPTIONS/,
      },
      {
        text: `With two replicas, \`${field}: ${value}\` means that both must always be up${value === '75%' ? ', because a percentage is rounded up' : ''}. So no eviction is ever allowed, however long the drain waits. The budget must leave room for one pod, and still protect the other.`,
      },
    ],

    fixes: [
      {
        title: 'Let the budget allow one pod to be away',
        run: setRule({ maxUnavailable: 1 }),
        tradeoff:
          'It stays right when the number of replicas changes. During a drain, one pod carries all the traffic.',
      },
      {
        title: 'Run a third replica, and keep two available',
        run: lines(`${kubectl} scale ${workload} --replicas 3`, setRule({ minAvailable: 2 })),
        tradeoff: 'Two pods serve at all times. It costs a pod, and blocks again if someone scales down.',
      },
    ],
    shortcuts: [
      workaround('delete the budget', `${kubectl} delete poddisruptionbudget ${name}`, 'protected'),
      workaround('let the budget allow everything', setRule({ minAvailable: 0 }), 'protected'),
      stillBroken(
        'delete one pod by hand',
        `${kubectl} delete $(${kubectl} get pods ${pods} -o name | head -n 1)`,
        'drain',
      ),
    ],

    lesson: {
      cause: `The PodDisruptionBudget had \`${field}: ${value}\` for two replicas, so it allowed no eviction, and each drain waited for ever.`,
      blindSpot:
        'The app was healthy and its own rollouts worked, because a rollout deletes pods and does not evict them. Only another team saw the problem.',
      prevention:
        'Prefer `maxUnavailable: 1`, and alert on a budget that allows no disruption while all its pods are healthy.',
      docs: docsAt('tasks/run-application/configure-pdb'),
    },
  };
};
