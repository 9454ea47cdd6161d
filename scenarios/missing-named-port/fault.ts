import { commandsFor, type FaultMaker, lines, sendsToClosedPort } from '../../src/api/index.ts';
import { followThePath, noEndpoints } from '../_shared/helpers.ts';

export const missingNamedPort: FaultMaker = (app, params) => {
  const { name } = app.target;
  const { kubectl, patch, patchPort, select } = commandsFor(params, app.target);
  const wanted = params.draw.pick('port name', ['web', 'api', 'http-web', 'app']);

  return {
    id: 'missing-named-port',
    hop: 'service',
    culprits: [
      { kind: 'Service', name },
      { kind: 'Deployment', name },
    ],
    spoilers: /named port|port name|target ?port/i,

    breakManifests(manifests) {
      manifests.servicePort().targetPort = wanted;
    },
    present: sendsToClosedPort,
    symptoms: noEndpoints,

    hints: [
      followThePath(app, params),
      {
        text: 'It looks like a wrong selector, but the EndpointSlice does list the pods. What it lacks is a port.',
        run: `${kubectl} get endpointslices -l kubernetes.io/service-name=${name}`,
        shows: /<unset> +\d/,
      },
      {
        text: `targetPort is the name "${wanted}". A name is looked up among the ports that each pod declares, and a pod without it gets no traffic.`,
        run: lines(
          `${kubectl} get service ${name} -o jsonpath='{.spec.ports}{"\\n"}'`,
          `${kubectl} get deployment ${name} -o jsonpath='{.spec.template.spec.containers[*].ports}{"\\n"}'`,
        ),
        shows: new RegExp(`"targetPort":"${wanted}"[^]*"name":"http"`),
      },
    ],

    fixes: [
      {
        title: 'Use the name that the container declares',
        run: patchPort({ targetPort: 'http' }),
        tradeoff: 'It takes effect at once.',
      },
      {
        title: "Rename the container's port",
        run: patch(`deployment/${name}`, [
          { op: 'replace', path: '/spec/template/spec/containers/0/ports/0/name', value: wanted },
        ]),
        tradeoff: 'It costs a rollout, and breaks whatever else used the old name.',
      },
    ],
    shortcuts: [
      {
        title: 'edit the selector',
        run: select({ app: name, team: app.team }),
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
