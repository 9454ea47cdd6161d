import type { App, Commands, ScenarioParams, Shortcut } from 'faultdrill';
import { commandsFor, type Labels, labelSelector, lines, resolveTarget } from 'faultdrill';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { fragileWorkaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { selectorMissesPods } from '../_shared/workloads.ts';
import type { LibraryFault, PortableFault } from './portable.ts';
import { typoOf } from './typo.ts';

/** The target's Service gets this selector, which its pods do not match. */
export function selectorFault(app: App, params: ScenarioParams, wrong: Labels, prevention: string): LibraryFault {
  const { kind, name, service } = resolveTarget(app);
  const { kubectl, select } = commandsFor(params, app);
  const healthy = healthyManifests(app);
  const labels = healthy.template().metadata?.labels ?? {};
  const [key = '', value = ''] = Object.entries(wrong).find((pair) => labels[pair[0]] !== pair[1]) ?? [];
  const actual = labels[key] === undefined ? `no label ${key}` : `the label ${key}=${labels[key]}`;
  return {
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: service }],
    repairs: [{ kind, name }],
    spoilers: /typo|selector|misspel|mismatch/i,
    breakManifests(manifests) {
      manifests.get('Service').spec.selector = wrong;
    },
    present: selectorMissesPods,
    symptom: `the ready pods of ${name} were not endpoints`,
    symptoms: noEndpoints,
    hints: [
      {
        text: `A Service refuses connections when it has no pod to send them to. Are the pods of ${kind} ${name} Ready, and what does Service ${service} show after "Endpoints"?`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: `The pods are Ready, but Service ${service} lists none of them. A Service is not linked to a ${kind}: it sends traffic to the pods that have every label of its selector, with the same key and value. Compare the two.`,
        run: lines(`${kubectl} get service ${service} -o wide`, `${kubectl} get pods --show-labels`),
        shows: new RegExp(`${key}=${value}`),
      },
      {
        text: `The selector asks for ${key}=${value}, but the pods have ${actual}. Pods get the labels in their template, and not those on the ${kind} itself. A selector that matches no pod is valid, so there was no error.`,
        run: `${kubectl} get pods -l ${labelSelector(wrong)}`,
        shows: /No resources found/,
      },
    ],
    fixes: [
      {
        title: `Correct the selector of Service ${service}`,
        run: select(healthy.get('Service').spec.selector ?? {}),
        tradeoff: 'It takes effect at once, and no pod restarts.',
      },
    ],
    shortcuts: [],
    lesson: {
      cause: `The selector of Service ${service} asked for ${key}=${value}, but the pods of ${kind} ${name} have ${actual}. So the Service had no endpoints, and every connection was refused.`,
      blindSpot: `The ${kind} has its own selector, which was correct, so its pods were Ready. Kubernetes does not check that a Service's selector matches any pod. A caller sees only "connection refused", as with a wrong port, but here the EndpointSlice lists no pod.`,
      prevention,
      docs: docsAt('tasks/debug/debug-application/debug-service'),
    },
  };
}

export const fromOneValue =
  'Write the labels and the selector from one value, and alert on a Service that has no endpoints.';

/** The label is lost with the next new pod. */
export const labelByHand = ({ kubectl, pods }: Commands, label: string): Shortcut =>
  fragileWorkaround('label the live pods by hand', `${kubectl} label pods ${pods} ${label} --overwrite`, 'lasts');

const inSelector = {
  level: 'beginner',
  topics: ['services'],
  target: 'service',
  layer: 'selector',
} satisfies Partial<PortableFault>;

export const selectorTypo: PortableFault = {
  ...inSelector,
  id: 'selector-typo',
  make(app, params) {
    const { selector = {} } = healthyManifests(app).get('Service').spec;
    const [key = '', value = ''] = params.draw.shuffle('label', Object.entries(selector))[0] ?? [];
    return selectorFault(app, params, { ...selector, [key]: typoOf(value, params.draw) }, fromOneValue);
  },
};

export const selectorTooNarrow: PortableFault = {
  ...inSelector,
  id: 'selector-too-narrow',
  make(app, params) {
    const healthy = healthyManifests(app);
    const unused = Object.entries({ track: 'stable', slot: 'green', 'rollout-stage': 'live' }).filter(
      ([key]) => !Object.hasOwn(healthy.template().metadata?.labels ?? {}, key),
    );
    const [key, value] = params.draw.shuffle('label', unused)[0] ?? ['serving', 'true'];
    const prevention = 'Give the pods a new label first, and add it to the selector only when they all have it.';
    return selectorFault(app, params, { ...healthy.get('Service').spec.selector, [key]: value }, prevention);
  },
};
