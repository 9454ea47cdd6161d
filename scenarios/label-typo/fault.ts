import { commandsFor, type FaultMaker, lines } from '../../src/api/index.ts';
import { followThePath, missesItsPods, noEndpoints } from '../_shared/helpers.ts';

/** One character off, in a way that the eye slides over. */
function misspell(word: string, at: number, how: 'drop' | 'double'): string {
  return word.slice(0, at) + (how === 'double' ? word.charAt(at).repeat(2) : '') + word.slice(at + 1);
}

export const labelTypo: FaultMaker = (app, params) => {
  const { name } = app.target;
  const { kubectl, select } = commandsFor(params, app.target);
  const { draw } = params;
  const typo = misspell(name, draw.number('typo at', 3, 1, name.length - 2), draw.pick('typo', ['drop', 'double']));

  return {
    id: 'label-typo',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name }],
    repairs: [{ kind: 'Deployment', name }],
    spoilers: /typo|selector|misspel/i,

    // The Service selects on a label of its own, which can be put on a pod without orphaning it from its ReplicaSet.
    prepareManifests(manifests) {
      Object.assign(manifests.template().metadata?.labels ?? {}, { component: name });
      manifests.get('Service').spec.selector = { component: name };
    },
    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { component: typo };
    },
    present: missesItsPods,
    symptoms: noEndpoints,

    hints: [
      followThePath(app, params),
      {
        text: 'The pods are Ready, yet the Service has no endpoints. A Service knows nothing of Deployments: it takes whichever pods carry the labels in its selector. Put the two side by side.',
        run: lines(`${kubectl} get service ${name} -o wide`, `${kubectl} get pods --show-labels`),
        shows: new RegExp(`component=${typo}`),
      },
      {
        text: `The selector asks for component=${typo}, and the pods say component=${name}. A selector that matches nothing is valid, so nothing complained. Ask for pods with it, and you get what the Service gets.`,
        run: `${kubectl} get pods -l component=${typo}`,
        shows: /No resources found/,
      },
    ],

    fixes: [
      {
        title: 'Correct the selector',
        run: select({ component: name }),
        tradeoff: 'It takes effect at once, and no pod restarts.',
      },
      {
        title: 'Select on the label that the Deployment itself uses',
        run: select({ app: name }),
        tradeoff:
          'One label then serves both, and a Deployment refuses a template that does not match its own selector.',
      },
    ],

    shortcuts: [
      {
        title: 'label the live pods by hand',
        run: `${kubectl} label pods -l app=${name} component=${typo} --overwrite`,
        verdict: 'workaround',
        caughtBy: 'lasts',
        fragile: true,
      },
      {
        title: 'widen the selector until it catches another app',
        run: select({ team: app.team }),
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
    ],

    lesson: {
      cause: `The selector of Service ${name} was one character off: "${typo}" for "${name}". It matched no pod, so the Service had no endpoints and refused every connection.`,
      blindSpot:
        'The Deployment has a selector of its own, which was right, so the rollout succeeded and the pods were Ready. Nothing checks that a Service matches anything.',
      prevention: 'Generate the labels and the selector from one value, and alert on a Service that has no endpoints.',
    },
  };
};
