import { commandsFor, type FaultMaker, lines, resolveTarget, type Shortcut } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { selectorMissesPods } from '../_shared/workloads.ts';

/** One character off, in a way that the eye slides over. */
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
    title: 'widen the selector until it catches another app',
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

    // The Service selects on a label of its own, which can be put on a pod without orphaning it from its ReplicaSet.
    prepareManifests(manifests) {
      Object.assign(manifests.template().metadata?.labels ?? {}, { [key]: name });
      manifests.get('Service').spec.selector = { [key]: name };
    },
    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { [key]: typo };
    },
    present: selectorMissesPods,
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pods are Ready, yet the Service has no endpoints. A Service knows nothing of Deployments: it takes whichever pods carry the labels in its selector. Put the two side by side.',
        run: lines(`${kubectl} get service ${service} -o wide`, `${kubectl} get pods --show-labels`),
        shows: new RegExp(`${key}=${typo}`),
      },
      {
        text: `The selector asks for ${key}=${typo}, and the pods say ${key}=${name}. A selector that matches nothing is valid, so nothing complained. Ask for pods with it, and you get what the Service gets.`,
        run: `${kubectl} get pods -l ${key}=${typo}`,
        shows: /No resources found/,
      },
    ],

    fixes: [
      {
        title: 'Correct the selector',
        run: select({ [key]: name }),
        tradeoff: 'It takes effect at once, and no pod restarts.',
      },
      {
        title: `Select on the label that the ${kind} itself uses`,
        run: select(selector),
        tradeoff:
          'One label then serves both, and a Deployment refuses a template that does not match its own selector.',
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
      cause: `The selector of Service ${service} was one character off: "${typo}" for "${name}". It matched no pod, so the Service had no endpoints and refused every connection.`,
      blindSpot:
        'The Deployment has a selector of its own, which was right, so the rollout succeeded and the pods were Ready. Nothing checks that a Service matches anything.',
      prevention: 'Generate the labels and the selector from one value, and alert on a Service that has no endpoints.',
    },
  };
};
