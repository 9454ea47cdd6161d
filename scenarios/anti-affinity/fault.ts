import {
  commandsFor,
  counted,
  type FaultMaker,
  fail,
  guard,
  isReady,
  isSubset,
  livePods,
  liveService,
  liveTemplate,
  nodesOf,
  pass,
  requires,
  resolveTarget,
  type Verifier,
} from 'faultdrill';
import { docsAt, podList, podWarnings } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { useRecreate } from '../_shared/workloads.ts';

const topologyKey = 'kubernetes.io/hostname';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector } = resolveTarget(app);
  const { workers, controlPlane } = nodesOf(params);
  const { replicas = 1 } = healthyManifests(app).get('Deployment').spec;
  requires(workers.length > 1 && replicas > workers.length, 'several workers, and more replicas than that');
  const { kubectl, workload, patchPod } = commandsFor(params, app);
  const term = { topologyKey, labelSelector: { matchLabels: selector } };
  const spread = [{ ...term, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', nodeTaintsPolicy: 'Honor' }];
  const required = 'requiredDuringSchedulingIgnoredDuringExecution';

  const capacity: Verifier = {
    id: 'capacity',
    title: `${replicas} pods of ${name} answer`,
    kind: 'traffic',
    async observe(context) {
      const host = (await liveService(context))?.spec.clusterIP ?? name;
      const request = { protocol: 'http', host, port: app.target.servicePort } as const;
      const replies = await context.send(Array(25 * replicas).fill(request));
      const { size } = new Set(replies.flatMap(({ by }) => (by?.app === name ? by.pod : [])));
      return size < replicas
        ? fail(
            `Only ${counted(size, 'pod')} answered ${replies.length} requests.`,
            size === 2 ? 'two pods answer' : 'too few pods',
          )
        : pass(`${size} pods answered.`);
    },
  };

  return {
    id: 'anti-affinity',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /affinity|spread/i,

    prepareManifests(manifests) {
      useRecreate(manifests);
      manifests.template().spec.topologySpreadConstraints = spread;
    },
    breakManifests(manifests) {
      delete manifests.template().spec.topologySpreadConstraints;
      manifests.template().spec.affinity = { podAntiAffinity: { [required]: [term] } };
    },
    present: async (context) =>
      isSubset((await liveTemplate(context))?.spec.affinity?.podAntiAffinity?.[required]?.[0], term),
    checks: [
      capacity,
      guard('apart', 'The loss of one worker leaves pods running', async (context) => {
        const [template, pods] = await Promise.all([liveTemplate(context), livePods(context)]);
        const used = new Set(pods.filter(isReady).map(({ spec }) => spec.nodeName));
        if (used.has(controlPlane)) return `A pod of ${name} now runs on the control plane's node.`;
        const rules = JSON.stringify([
          template?.spec.affinity?.podAntiAffinity,
          template?.spec.topologySpreadConstraints,
        ]);
        if (!rules.includes(topologyKey))
          return `Nothing asks the scheduler to keep the pods of ${name} on different nodes.`;
        return used.size < 2 && `All the pods of ${name} are on one node.`;
      }),
    ],
    symptom: 'some pods stayed Pending',
    symptoms: { capacity: ['two pods answer'], 'cluster-ip': 'passes' },

    hints: [
      {
        text: `Two ${name} pods run, and the others are Pending. Look at where the two are.`,
        ...podList(app, params, /Pending/),
      },
      {
        text: 'Each worker has exactly one, and has room for more. The scheduler says why it will not use that room.',
        ...podWarnings(app, params, /anti-affinity/),
      },
      {
        text: `A required anti-affinity rule allows one pod on each node, so ${workers.length} workers can never hold ${replicas}. You still want the pods apart, so you need a rule that spreads them evenly, and allows more than one.`,
        run: `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.affinity}{"\\n"}'`,
        shows: /required/,
      },
    ],

    fixes: [
      {
        title: 'Use a topology spread constraint',
        run: patchPod({ affinity: null, topologySpreadConstraints: spread }),
        tradeoff:
          "The workers differ by one pod at most. Without `nodeTaintsPolicy: Honor`, the control plane's empty node would count too, and block the third pod again.",
      },
      {
        title: 'Make the rule a preference',
        run: patchPod({
          affinity: {
            podAntiAffinity: {
              [required]: null,
              preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }],
            },
          },
        }),
        tradeoff:
          'It never blocks a pod. It also promises nothing: while one worker is full or away, all the pods go to the other.',
      },
    ],
    shortcuts: [
      workaround('remove the rule', patchPod({ affinity: null }), 'apart'),
      stillBroken('scale down again', `${kubectl} scale ${workload} --replicas 2`, 'capacity'),
    ],

    lesson: {
      cause: `A required pod anti-affinity allowed one ${name} pod on each node, and there were more replicas than workers.`,
      blindSpot:
        'The rule had no effect while there were as many nodes as pods. The scale command succeeded, and the Service went on answering.',
      prevention:
        'Prefer topology spread constraints, and alert when a Deployment has fewer available pods than it wants.',
      docs: docsAt('concepts/scheduling-eviction/topology-spread-constraints'),
    },
  };
};
