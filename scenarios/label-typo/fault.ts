import { commandsFor, type FaultMaker, lines, resolveTarget, type Shortcut } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { podsAndEndpoints } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { selectorMissesPods } from '../_shared/workloads.ts';

/** Drops or doubles one character, which is a typo that is easy to miss. */
function misspell(word: string, at: number, how: 'drop' | 'double'): string {
  return word.slice(0, at) + (how === 'double' ? word.charAt(at).repeat(2) : '') + word.slice(at + 1);
}

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, selector, clientRef } = resolveTarget(app);
  const { kubectl, pods, select } = commandsFor(params, app);
  const { draw } = params;
  const at = Math.min(draw.number('typo at', 3, 1, Math.max(name.length - 2, 1)), name.length - 1);
  const typo = misspell(name, at, draw.pick('typo', ['drop', 'double']));
  const key = Object.hasOwn(selector, 'component') ? 'unit' : 'component';
  const widen: Shortcut = {
    title: 'widen the selector so that it also matches another app',
    run: select({ team: app.team }),
    verdict: 'broken',
    caughtBy: 'endpoints',
  };

  return {
    id: 'label-typo',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: service }],
    repairs: [{ kind, name }],
    spoilers: /typo|selector|misspel/i,

    // The Service uses a separate label. Changing that label on a pod does not remove the pod from its ReplicaSet.
    prepareManifests(manifests) {
      Object.assign(manifests.template().metadata?.labels ?? {}, { [key]: name });
      manifests.get('Service').spec.selector = { [key]: name };
    },
    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { [key]: typo };
    },
    present: selectorMissesPods,
    symptom: 'ready pods were not endpoints',
    symptoms: noEndpoints,

    hints: [
      {
        text: `A Service refuses connections when it has no pod to send them to. Are the ${name} pods Ready, and what does the Service show after "Endpoints"?`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: "The pods are Ready, but the Service has no endpoints. A Service is not linked to a Deployment: it sends traffic to the pods whose labels match its selector. Compare the selector with the pods' labels.",
        run: lines(`${kubectl} get service ${service} -o wide`, `${kubectl} get pods --show-labels`),
        shows: new RegExp(`${key}=${typo}`),
      },
      {
        text: `The selector is ${key}=${typo}, but the pods have the label ${key}=${name}. A selector that matches no pod is valid, so there was no error. List the pods with that selector to see what the Service finds.`,
        run: `${kubectl} get pods -l ${key}=${typo}`,
        shows: /No resources found/,
      },
    ],

    fixes: [
      {
        title: 'Correct the selector',
        run: select({ [key]: name }),
        tradeoff: 'It takes effect immediately, and no pod restarts.',
      },
      {
        title: `Give the Service the same selector as the ${kind}`,
        run: select(selector),
        tradeoff:
          'Both then use the same label. The API server rejects a Deployment whose pod template does not match its selector, so the pods cannot lose that label by mistake.',
      },
    ],

    shortcuts: [
      {
        title: 'label the live pods by hand',
        run: `${kubectl} label pods ${pods} ${key}=${typo} --overwrite`,
        verdict: 'workaround',
        caughtBy: 'lasts',
        fragile: true,
      },
      ...(clientRef ? [widen] : []),
    ],

    lesson: {
      cause: `The selector of Service ${service} had a typo: "${typo}" instead of "${name}". It matched no pod, so the Service had no endpoints and every connection was refused.`,
      blindSpot:
        "The Deployment has its own selector, which was correct, so the rollout succeeded and the pods were Ready. Kubernetes does not check that a Service's selector matches any pod.",
      prevention: 'Generate the labels and the selector from one value, and alert on a Service that has no endpoints.',
      docs: docsAt('tasks/debug/debug-application/debug-service'),
    },
  };
};
