import { commandsFor, type FaultMaker, lines, requires, resolveTarget, sendsToClosedPort } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { podsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, port, portName, selector, containerIndex } = resolveTarget(app);
  const { kubectl, workload, patch, patchPort, select } = commandsFor(params, app);
  requires(portName, "a name on the container's port");
  const declared = healthyManifests(app)
    .template()
    .spec.containers.map(({ ports = [] }) => ports.map((each) => each.name));
  const portIndex = declared[containerIndex]?.indexOf(portName);
  const drawn = params.draw.pick('port name', ['web', 'api', 'http-web', 'app']);
  const missingName = declared.flat().includes(drawn) ? `${drawn}-port` : drawn;
  const hasOtherPorts = (healthyManifests(app).get('Service').spec.ports?.length ?? 0) > 1;

  return {
    id: 'missing-named-port',
    hop: 'service',
    culprits: [
      { kind: 'Service', name: service },
      { kind, name },
    ],
    spoilers: /named port|port name|target ?port/i,

    breakManifests(manifests) {
      manifests.targetServicePort().targetPort = missingName;
    },
    present: sendsToClosedPort,
    symptom: 'the endpoints had no port',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pods are Ready, and the Service has no usable endpoint. Read the whole description of the Service, and not only its selector.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: `A Service with no endpoints often has a wrong selector. But here the EndpointSlice lists the pods, so the selector is correct. Look at the PORTS column: ${hasOtherPorts ? `port ${port} is missing` : 'the EndpointSlice has no port'}.`,
        run: `${kubectl} get endpointslices -l kubernetes.io/service-name=${service}`,
        shows: hasOtherPorts ? /IPv4 +\S+ +\d/ : /<unset> +\d/,
      },
      {
        text: `The Service's targetPort is the name "${missingName}". Kubernetes looks for that name among the container ports of each pod. A pod that has no port with that name gets no traffic.`,
        run: lines(
          `${kubectl} get service ${service} -o jsonpath='{.spec.ports}{"\\n"}'`,
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.containers[*].ports}{"\\n"}'`,
        ),
        shows: new RegExp(`"targetPort":"${missingName}"[^]*"name":"${portName}"`),
      },
    ],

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
      {
        title: 'edit the selector',
        run: select(healthyManifests(app).template().metadata?.labels ?? selector),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],

    lesson: {
      cause: `The Service's targetPort was "${missingName}", but no container declared a port with that name.`,
      blindSpot:
        'The API server checks that a port name is valid, but not that any pod declares it. The pods stay Ready and selected, so the EndpointSlice still lists their addresses. Only the port is missing from it, and that is easy to overlook.',
      prevention:
        "Other objects depend on a port's name, so search for the name before you change it. Send a request through the Service after each deploy.",
      docs: docsAt('concepts/services-networking/service'),
    },
  };
};
