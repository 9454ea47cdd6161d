import { commandsFor, type FaultMaker, requires, resolveTarget } from 'faultdrill';
import { portNameFault } from '../_faults/ports.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, portName, selector, containerIndex } = resolveTarget(app);
  const { workload, patch, patchPort, select } = commandsFor(params, app);
  requires(portName, "a name on the container's port");
  const declared = healthyManifests(app)
    .template()
    .spec.containers.map(({ ports = [] }) => ports.map((each) => each.name));
  const portIndex = declared[containerIndex]?.indexOf(portName);
  const drawn = params.draw.pick('port name', ['web', 'api', 'http-web', 'app']);
  const missingName = declared.flat().includes(drawn) ? `${drawn}-port` : drawn;
  const base = portNameFault(app, params, missingName);

  return {
    ...base,
    id: 'missing-named-port',
    culprits: [...base.culprits, { kind, name }],
    fixes: [
      {
        title: 'Set targetPort to the name that the container declares',
        run: patchPort({ targetPort: portName }),
        tradeoff: 'It takes effect immediately, and no pod restarts.',
      },
      {
        title: "Rename the container's port",
        run: patch(workload, [
          {
            op: 'replace',
            path: `/spec/template/spec/containers/${containerIndex}/ports/${portIndex}/name`,
            value: missingName,
          },
        ]),
        tradeoff: 'It needs a rollout, and it breaks anything else that uses the old name.',
      },
    ],
    shortcuts: [
      stillBroken(
        'edit the selector',
        select(healthyManifests(app).template().metadata?.labels ?? selector),
        'cluster-ip',
      ),
    ],
  };
};
