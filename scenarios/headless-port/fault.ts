import { commandsFor, type FaultMaker, lines, liveEnvironment, requires, resolveTarget } from 'faultdrill';
import { debug } from '../_shared/hints.ts';
import { healthyManifests, requireClient } from '../_shared/requirements.ts';

export const fault: FaultMaker = (app, params) => {
  const { service, port, servicePort, servicePortIndex } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const clientWorkload = `${client.kind.toLowerCase()}/${client.name}`;
  const { kubectl, apply, patchPort, setEnv } = commandsFor(params, app);
  requires(healthyManifests(app).get('Service').spec.clusterIP === 'None', 'a headless Service');
  const ordinary = healthyManifests(app).get('Service');
  delete ordinary.spec.clusterIP;
  Object.assign(ordinary.spec.ports?.[servicePortIndex] ?? {}, { port: servicePort });

  return {
    id: 'headless-port',
    hop: 'service',
    culprits: [
      { kind: 'Service', name: service },
      { kind: client.kind, name: client.name },
    ],
    spoilers: /headless|remap/i,

    breakManifests(manifests) {
      manifests.servicePort().port = servicePort;
      manifests.setEnv({ PORT: String(servicePort) }, client.name);
    },
    async present(context) {
      const [live, { PORT = '80', SRV_LOOKUP }, server] = await Promise.all([
        context.kube.get('Service', service),
        liveEnvironment(context, client.name),
        liveEnvironment(context),
      ]);
      return live?.spec.clusterIP === 'None' && SRV_LOOKUP !== 'true' && !server.PORT?.split(',').includes(PORT);
    },
    symptoms: { endpoints: 'passes', name: 'passes', callers: /refused/ },

    hints: [
      {
        text: 'The endpoints answer and the name resolves, yet the storefront is refused. Its log shows the address that it really dials. Whose is that?',
        run: lines(
          `${kubectl} logs ${clientWorkload} --tail 2`,
          `${kubectl} get service/${service} -o wide`,
          `${kubectl} get pods -o wide`,
        ),
        shows: /ClusterIP +None/,
      },
      {
        text: "The Service's CLUSTER-IP is None. Its name resolves straight to the pods' own addresses.",
        run: debug(params, client, `dig +short +search ${service}`),
        shows: /\d+\.\d+\.\d+\.\d+/,
      },
      {
        text: `Mapping ${servicePort} to ${port} is done by kube-proxy, on the way through a ClusterIP. A headless Service has none, so clients must dial the port that the pod itself listens on.`,
      },
    ],

    fixes: [
      {
        title: "Publish the pods' own port, and have the client dial it",
        run: lines(patchPort({ port }), setEnv(`PORT=${port}`, client.name)),
        tradeoff: 'The Service stays headless, for clients that want each pod by itself, and it misleads nobody.',
      },
      {
        title: 'Change only the client',
        run: setEnv(`PORT=${port}`, client.name),
        tradeoff: 'It works, but the Service goes on naming a port that nobody can dial.',
      },
      {
        title: 'Recreate the Service with a ClusterIP',
        run: lines(`${kubectl} delete service ${service}`, apply(ordinary)),
        tradeoff:
          'You get port mapping and balancing. The field cannot be edited, and clients can no longer find single pods.',
      },
    ],
    shortcuts: [
      { title: 'change targetPort', run: patchPort({ targetPort: port }), verdict: 'broken', caughtBy: 'callers' },
    ],

    lesson: {
      cause: `The Service was headless, so nothing mapped its port ${servicePort} to the pods' ${port}.`,
      blindSpot:
        'A headless Service accepts port and targetPort, and `describe` shows them as for any other. They feed only its SRV records.',
      prevention: 'On a headless Service, keep port equal to targetPort.',
    },
  };
};
