import { isSubset, type Labels, lines, liveTemplate, type PodSpec, requires, type SeededRandom } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { podTemplateOf } from './pod-template.ts';
import type { PortableFault } from './portable.ts';

interface Mistake {
  /** The field of the pod's spec, and what it wrongly has. */
  field: 'nodeSelector' | 'affinity' | 'schedulerName';
  wrong: unknown;
  /** Set if giving the node this label would end the outage too. */
  label?: Labels;
  /** What the pod's events show. */
  shows: RegExp;
  meaning: string;
  /** Completes the sentence "Its pods …". */
  what: string;
}

const schedulingFault = (
  id: string,
  level: PortableFault['level'],
  describe: (draw: SeededRandom, healthy: PodSpec) => Mistake,
): PortableFault => ({
  id,
  level,
  topics: ['scheduling'],
  target: 'workload',
  layer: 'pod',
  make(app, params) {
    const { kind, name, template, kubectl, workload, ...pod } = podTemplateOf(app, params);
    requires(kind !== 'DaemonSet', 'a workload whose pods the scheduler places freely');
    const { field, wrong, label, shows, meaning, what } = describe(params.draw, template.spec);
    return {
      ...pod.inWorkload,
      repairs: [{ kind: 'Node', name: '*' }],
      breakManifests: (manifests) => void Object.assign(manifests.template().spec, { [field]: wrong }),
      async present(context) {
        const hasNode = label && (await context.kube.list('Node', label)).length > 0;
        return !hasNode && isSubset((await liveTemplate(context))?.spec[field], wrong);
      },
      symptom: `the pods of ${name} stayed Pending`,
      hints: [
        pod.listPods('Has any of them begun to start?', /Pending/),
        pod.podEvents(meaning, shows),
        {
          text: `The pods of ${name} ${what}.`,
          run: lines(
            `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.${field}}{"\\n"}'`,
            'kubectl get nodes --show-labels',
          ),
        },
      ],
      fixes: [
        {
          title: `Take the new ${field} out again`,
          run: pod.setField([field], template.spec[field]),
          tradeoff:
            'The pods can run anywhere again. If the setting had a reason, provide what it asks for first, and then bring it back.',
        },
      ],
      lesson: {
        cause: `The pods of ${kind} ${name} ${what}. So they stayed Pending.`,
        blindSpot:
          'The manifest was valid and the node was Ready. A pod that has no node has no log, and does not restart.',
        prevention:
          'Keep the settings of one cluster out of the manifests that all clusters share, and alert on pods that stay Pending.',
        docs: docsAt('concepts/scheduling-eviction/assign-pod-node'),
      },
    };
  },
});

const notScheduled = {
  shows: /didn't match Pod's node affinity\/selector/,
  meaning: 'A Pending pod with no node has not been scheduled. The scheduler says in an event why no node fits.',
};

export const nodeSelector = schedulingFault('node-selector', 'beginner', (draw, healthy) => {
  const pool = draw.pick('pool', ['general-v2', 'high-memory', 'on-demand']);
  const label = { 'node-pool': pool };
  const what = `asked for a node with the label node-pool=${pool}, which no node has`;
  return { ...notScheduled, field: 'nodeSelector', wrong: { ...healthy.nodeSelector, ...label }, label, what };
});

export const nodeAffinity = schedulingFault('node-affinity', 'intermediate', (draw, healthy) => {
  const [key, zone] = ['topology.kubernetes.io/zone', `zone-${draw.pick('zone', ['b', 'c', 'd'])}`];
  const required = { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [zone] }] }] };
  return {
    ...notScheduled,
    field: 'affinity',
    wrong: { ...healthy.affinity, nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } },
    label: { [key]: zone },
    what: `required a node in the zone ${zone}, and this cluster has none there`,
  };
});

export const unknownScheduler = schedulingFault('unknown-scheduler', 'advanced', (draw) => {
  const wrong = draw.pick('scheduler', ['bin-packing', 'batch-scheduler', 'cost-aware']);
  return {
    field: 'schedulerName',
    wrong,
    shows: /Events: +<none>/,
    meaning: 'A scheduler that rejects a pod writes an event. If there is none, no scheduler has looked at the pod.',
    what: `named the scheduler ${wrong}, which does not run in this cluster`,
  };
});
