import { commandsFor, type FaultMaker, labelSelector, lines, resolveTarget } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { selectorMissesPods } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, selector } = resolveTarget(app);
  const { kubectl, workload, pods, patch, select } = commandsFor(params, app);
  const drawn = params.draw.pick('key', ['name', 'service', 'role', 'run']);
  const key = Object.hasOwn(healthyManifests(app).template().metadata?.labels ?? {}, drawn) ? `${drawn}-id` : drawn;
  const actual = labelSelector(selector);

  return {
    id: 'selector-mismatch',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: service }],
    repairs: [{ kind, name }],
    spoilers: /selector|mismatch/i,

    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { [key]: name };
    },
    present: selectorMissesPods,
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pod is Ready and the Service has no endpoints, so the Service is not finding it. A selector is a key and a value, and both must match.',
        run: lines(`${kubectl} get service ${service} -o wide`, `${kubectl} get pods --show-labels`),
        shows: new RegExp(`${key}=${name}`),
      },
      {
        text: `The Service asks for ${key}=${name}, and the pod has ${actual}. It is easy to read that selector as naming the controller, but a Service selects only pods. Labels on the controller itself never reach them; those in its template do.`,
        run: `${kubectl} get ${workload} -o jsonpath='{.spec.template.metadata.labels}{"\\n"}'`,
        shows: new RegExp(`"${Object.keys(selector)[0]}"`),
      },
    ],

    fixes: [
      {
        title: 'Select on the label that the pods have',
        run: select(selector),
        tradeoff: 'Nothing restarts, so the app keeps what it holds in memory.',
      },
      {
        title: "Add the label to the controller's template, and replace the pod",
        run: lines(
          patch(workload, { spec: { template: { metadata: { labels: { [key]: name } } } } }),
          `${kubectl} delete pods ${pods}`,
        ),
        tradeoff:
          kind === 'ReplicationController'
            ? 'A ReplicationController does not roll, so you must delete the pod, and the store starts empty.'
            : 'Every pod is replaced, and the template now has two labels that say the same.',
      },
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
      cause: `The Service selected ${key}=${name}, and the pods were labelled ${actual}.`,
      blindSpot:
        'The controller had its pod and the pod was Ready. The client sees only a refusal, as it would for a wrong port. The empty EndpointSlice tells the two apart.',
      prevention: 'Use one set of label keys everywhere, and check for endpoints after each deploy.',
    },
  };
};
