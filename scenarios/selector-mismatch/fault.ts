import { commandsFor, type FaultMaker, labelSelector, lines, resolveTarget } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { podsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { printDeployment, selectorMissesPods } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, selector } = resolveTarget(app);
  const { kubectl, workload, pods, patch, select } = commandsFor(params, app);
  const drawn = params.draw.pick('key', ['name', 'service', 'role', 'run']);
  const key = Object.hasOwn(healthyManifests(app).template().metadata?.labels ?? {}, drawn) ? `${drawn}-id` : drawn;
  const labelTemplate = patch(workload, { spec: { template: { metadata: { labels: { [key]: name } } } } });
  const actual = labelSelector(selector);

  return {
    id: 'selector-mismatch',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: service }],
    repairs: [
      { kind, name },
      { kind: 'Deployment', name },
    ],
    spoilers: /selector|mismatch/i,

    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { [key]: name };
    },
    present: selectorMissesPods,
    symptom: 'ready pods were not endpoints',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pod is running, and its Service refuses connections at once. Compare the pod's IP address with the endpoints that the Service lists.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: "The pod is Ready, but the Service has no endpoints, so the Service does not select the pod. Compare the selector with the pod's labels. Both the key and the value must match.",
        run: lines(`${kubectl} get service ${service} -o wide`, `${kubectl} get pods --show-labels`),
        shows: new RegExp(`${key}=${name}`),
      },
      {
        text: `The Service's selector is ${key}=${name}, but the pod has the label ${actual}. The selector may look like a reference to the ${kind}, but a Service selects only pods. Pods get the labels in the pod template, not the labels on the ${kind} itself.`,
        run: `${kubectl} get ${workload} -o jsonpath='{.spec.template.metadata.labels}{"\\n"}'`,
        shows: new RegExp(`"${Object.keys(selector)[0]}"`),
      },
    ],

    fixes: [
      {
        title: 'Change the selector to the label that the pods have',
        run: select(selector),
        tradeoff: 'No pod restarts, so the app keeps the data that it has in memory.',
      },
      {
        title: 'Add the label to the pod template, and replace the pod',
        run: lines(labelTemplate, `${kubectl} delete pods ${pods}`),
        tradeoff:
          kind === 'ReplicationController'
            ? 'A ReplicationController has no rolling update, so you must delete the pod, and the store loses its data.'
            : 'Every pod is replaced, and the pod template now has two labels with the same meaning.',
      },
      ...(kind === 'ReplicationController'
        ? [
            {
              title: 'Replace the ReplicationController with a Deployment whose pods have the label',
              run: lines(
                labelTemplate,
                `deployment=$(${printDeployment(app, `${kubectl} get ${workload} -o jsonpath={.spec.template}`)})`,
                `${kubectl} delete ${workload}`,
                `printf %s "$deployment" | ${kubectl} apply -f -`,
              ),
              tradeoff: 'You get rolling updates from now on, but the store loses its data.',
            },
          ]
        : []),
    ],
    shortcuts: [
      {
        title: 'label the controller',
        run: `${kubectl} label ${workload} ${key}=${name}`,
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
      {
        title: 'label the live pod',
        run: `${kubectl} label pods ${pods} ${key}=${name}`,
        verdict: 'workaround',
        caughtBy: 'lasts',
        fragile: true,
      },
    ],

    lesson: {
      cause: `The Service's selector was ${key}=${name}, but the pods had the label ${actual}.`,
      blindSpot:
        'The pod existed and was Ready. The client saw only "connection refused", which a wrong port causes too. The EndpointSlice shows the difference: with a wrong selector, it lists no pods.',
      prevention: 'Use the same label keys everywhere, and check that the Service has endpoints after each deploy.',
      docs: docsAt('concepts/services-networking/service'),
    },
  };
};
