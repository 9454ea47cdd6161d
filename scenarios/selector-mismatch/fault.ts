import { commandsFor, type FaultMaker, lines, resolveTarget } from 'faultdrill';
import { labelByHand, selectorFault } from '../_faults/selectors.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';
import { printDeployment } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const commands = commandsFor(params, app);
  const { kubectl, workload, pods, patch } = commands;
  const drawn = params.draw.pick('key', ['name', 'service', 'role', 'run']);
  const key = Object.hasOwn(healthyManifests(app).template().metadata?.labels ?? {}, drawn) ? `${drawn}-id` : drawn;
  const labelTemplate = patch(workload, { spec: { template: { metadata: { labels: { [key]: name } } } } });
  const prevention = 'Use the same label keys everywhere, and check that the Service has endpoints after each deploy.';
  const base = selectorFault(app, params, { [key]: name }, prevention);

  return {
    ...base,
    id: 'selector-mismatch',
    repairs: [
      { kind, name },
      { kind: 'Deployment', name },
    ],
    fixes: [
      ...base.fixes,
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
      stillBroken('label the controller', `${kubectl} label ${workload} ${key}=${name}`, 'cluster-ip'),
      labelByHand(commands, `${key}=${name}`),
    ],
  };
};
