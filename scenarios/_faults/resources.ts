import type { App, ScenarioParams } from 'faultdrill';
import {
  type Container,
  type Controller,
  counted,
  isKind,
  lines,
  liveContainer,
  liveWorkload,
  requires,
  type Shortcut,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { scaleToZero } from '../_shared/workloads.ts';
import { asRevision, podTemplateOf } from './pod-template.ts';
import type { LibraryFault, PortableFault } from './portable.ts';

const inResources = { level: 'beginner', target: 'workload', layer: 'pod' } satisfies Partial<PortableFault>;

const withAmount = (
  { resources }: Container,
  name: string,
  request: string,
  limit?: string,
): Container['resources'] => ({
  ...resources,
  requests: { ...resources?.requests, [name]: request },
  ...(limit && { limits: { ...resources?.limits, [name]: limit } }),
});

/** The target's main container gets a memory limit that is too low. */
export function memoryLimitFault(app: App, params: ScenarioParams, wrong: string): LibraryFault {
  const { kind, name, container, healthy, kubectl, pods, ...pod } = podTemplateOf(app, params);
  const before = healthy.resources?.limits?.memory;
  const isEnforced = app.manifests.some((object) => isKind(object, 'LimitRange') || isKind(object, 'ResourceQuota'));
  const noLimit: Shortcut = workaround(
    'have no limit at all',
    pod.setContainerField(['resources', 'limits', 'memory']),
    'intact',
  );
  return {
    ...pod.inWorkload,
    spoilers: /memory|\boom/i,
    breakManifests(manifests) {
      manifests.container().resources = withAmount(healthy, 'memory', wrong, wrong);
    },
    present: async (context) => (await liveContainer(context))?.resources?.limits?.memory === wrong,
    symptom: `the containers of ${name} were killed`,
    hints: [
      pod.listPods('Look at STATUS and RESTARTS more than once, because they change.'),
      {
        text: 'The containers end, and their logs show no error. So something outside the process ends them. Kubernetes records how the last container ended.',
        run: `${kubectl} describe pods ${pods} | grep -A 5 State:`,
        shows: /OOM|Exit Code: +137/,
      },
      pod.showTemplate(
        `Container ${container} may use only ${wrong} of memory, and the kernel kills it when it needs more.`,
      ),
    ],
    fixes: [
      {
        title: before ? `Raise the limit to ${before} again` : 'Remove the limit again',
        run: pod.setContainerField(['resources'], healthy.resources),
        tradeoff: 'The app is known to work with it. Measure what the app uses before you choose another value.',
      },
    ],
    shortcuts: before && !isEnforced ? [noLimit] : [],
    lesson: {
      cause: `Container ${container} of ${kind} ${name} had a memory limit of ${wrong}, which is less than it needs to start.`,
      blindSpot: 'The kernel gives a program no chance to write an error, and the node had plenty of free memory.',
      prevention:
        'Set requests and limits from the use that you measure under load, and alert on containers whose last state is OOMKilled.',
      docs: docsAt('tasks/configure-pod-container/assign-memory-resource'),
    },
  };
}

export const memoryLimit: PortableFault = {
  ...inResources,
  id: 'memory-limit',
  topics: ['resources', 'workloads'],
  // The runtime itself cannot start a container with much less.
  make: (app, params) => asRevision(app, params, 'Reduce what the app costs', memoryLimitFault(app, params, '6Mi')),
};

/** The amount that was written, with the wrong unit, and the one that was meant. */
export const amountsOf = (resource: string, amount: number): [wrong: string, right: string] =>
  resource === 'cpu' ? [`${amount}`, `${amount}m`] : [`${amount}Gi`, `${amount}Mi`];

/** The target's main container requests more than any node has, because the unit is wrong. */
export function requestFault(app: App, params: ScenarioParams, resource: string, amount: number): LibraryFault {
  const { kind, name, container, healthy, kubectl, workload, ...pod } = podTemplateOf(app, params);
  const [wrong, right] = amountsOf(resource, amount);
  const why =
    resource === 'cpu'
      ? 'whole CPUs, because the unit is missing. A thousandth of a CPU is written with an m'
      : 'gibibytes of memory, because the unit is Gi where Mi was meant';
  return {
    ...pod.inWorkload,
    spoilers: /insufficient|\bunit\b|\bcpu\b/i,
    breakManifests(manifests) {
      const own = manifests.container();
      own.resources = withAmount(own, resource, wrong, own.resources?.limits?.[resource] && wrong);
    },
    present: async (context) => (await liveContainer(context))?.resources?.requests?.[resource] === wrong,
    symptom: `the pods of ${name} stayed Pending`,
    hints: [
      pod.listPods('A pod without a node cannot start. What does STATUS say?', /Pending/),
      pod.podEvents(
        'A Pending pod with no node has not been scheduled. The scheduler says why in an event. It adds up what pods request, and does not look at what they really use.',
        new RegExp(`Insufficient ${resource}`),
      ),
      {
        text: `Container ${container} requests ${amount} ${why}. No node has that much, so making room would not help.`,
        run: lines(
          `${kubectl} describe ${workload} | grep -A 2 Requests`,
          'kubectl describe nodes | grep -A 5 Allocatable',
        ),
        shows: new RegExp(`${resource}: +${wrong}`),
      },
    ],
    fixes: [
      {
        title: 'Request what the app needs',
        run: pod.setContainerField(['resources'], healthy.resources),
        tradeoff: `It is known to fit. A request of ${right} works too, if the node has room for every replica.`,
      },
    ],
    lesson: {
      cause: `Container ${container} of ${kind} ${name} requested ${wrong} of ${resource} where ${right} was meant. No node has that much, so its pods stayed Pending.`,
      blindSpot: `${wrong} is a valid quantity, so the change was accepted. The node looked idle, but the scheduler decides by requests, and not by use.`,
      prevention:
        'Give the namespace a LimitRange with a maximum, so that the API server refuses such a pod, and alert on pods that stay Pending.',
      docs: docsAt('concepts/configuration/manage-resources-containers'),
    },
  };
}

export const cpuRequest: PortableFault = {
  ...inResources,
  id: 'cpu-request',
  topics: ['resources', 'scheduling'],
  make: (app, params) => requestFault(app, params, 'cpu', params.draw.number('amount', 500, 400, 600)),
};

export const scaledToZero: PortableFault = {
  ...inResources,
  id: 'scaled-to-zero',
  topics: ['workloads'],
  make(app, params) {
    const { kind, name, service, kubectl, workload, ...pod } = podTemplateOf(app, params);
    requires(kind !== 'DaemonSet', 'a workload that has replicas');
    const { replicas = 1 } = (healthyManifests(app).get(kind) as Controller).spec;
    return {
      ...pod.inWorkload,
      breakManifests: scaleToZero(kind),
      present: async (context) => ((await liveWorkload(context)) as Controller | undefined)?.spec.replicas === 0,
      symptom: `${name} had no pods`,
      hints: [
        pod.listPods('Are there as many as there should be?', /No resources found/),
        {
          text: 'There is no pod, and no event about one. So ask the controller how many pods it wants.',
          run: `${kubectl} get ${workload}`,
        },
        {
          text: `${kind} ${name} is scaled to zero, so Service ${service} has nothing to send to. It had ${counted(replicas, 'replica')}.`,
        },
      ],
      fixes: [
        {
          title: `Scale ${name} up again`,
          run: `${kubectl} scale ${workload} --replicas ${replicas}`,
          tradeoff: 'In real life, first ask who scaled it down, and why.',
        },
      ],
      lesson: {
        cause: `${kind} ${name} was scaled to zero, and never scaled up again.`,
        blindSpot: 'No pod was failing, and zero of zero replicas counts as a complete rollout.',
        prevention: 'Alert on a Service that has no endpoints, and not only on pods that fail.',
        docs: docsAt('concepts/workloads/management'),
      },
    };
  },
};
