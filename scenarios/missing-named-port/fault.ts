import { commandsFor, type FaultMaker, lines, requires, resolveTarget, sendsToClosedPort } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, portName, selector, containerIndex } = resolveTarget(app);
  const { kubectl, workload, patch, patchPort, select } = commandsFor(params, app);
  requires(portName, "a name on the container's port");
  const declared = healthyManifests(app)
    .template()
    .spec.containers.map(({ ports = [] }) => ports.map((each) => each.name));
  const portIndex = declared[containerIndex]?.indexOf(portName);
  const drawn = params.draw.pick('port name', ['web', 'api', 'http-web', 'app']);
  const wanted = declared.flat().includes(drawn) ? `${drawn}-port` : drawn;

  return {
    id: 'missing-named-port',
    hop: 'service',
    culprits: [
      { kind: 'Service', name: service },
      { kind, name },
    ],
    spoilers: /named port|port name|target ?port/i,

    breakManifests(manifests) {
      manifests.servicePort().targetPort = wanted;
    },
    present: sendsToClosedPort,
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'It looks like a wrong selector, but the EndpointSlice does list the pods. What it lacks is a port.',
        run: `${kubectl} get endpointslices -l kubernetes.io/service-name=${service}`,
        shows: /<unset> +\d/,
      },
      {
        text: `targetPort is the name "${wanted}". A name is looked up among the ports that each pod declares, and a pod without it gets no traffic.`,
        run: lines(
          `${kubectl} get service ${service} -o jsonpath='{.spec.ports}{"\\n"}'`,
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.containers[*].ports}{"\\n"}'`,
        ),
        shows: new RegExp(`"targetPort":"${wanted}"[^]*"name":"${portName}"`),
      },
    ],

    fixes: [
      {
        title: 'Use the name that the container declares',
        run: patchPort({ targetPort: portName }),
        tradeoff: 'It takes effect at once.',
      },
      {
        title: "Rename the container's port",
        run: patch(workload, [
          {
            op: 'replace',
            path: `/spec/template/spec/containers/${containerIndex}/ports/${portIndex}/name`,
            value: wanted,
          },
        ]),
        tradeoff: 'It costs a rollout, and breaks whatever else used the old name.',
      },
    ],
    shortcuts: [
      {
        title: 'edit the selector',
        run: select(healthyManifests(app).template().metadata?.labels ?? selector),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],

    lesson: {
      cause: `The Service's targetPort was "${wanted}", and no container declared a port of that name.`,
      blindSpot:
        'The API server checks that a port name is well formed, not that it exists. `describe service` shows no usable endpoints, which points at the selector; the EndpointSlice shows pods with no port.',
      prevention:
        'Treat port names as an interface: search for a name before changing it, and send a request through the Service after each deploy.',
    },
  };
};
