import { commandsFor, type FaultMaker, lines, liveEnvironment, Manifests } from '../../src/api/index.ts';
import { clientOf, debug } from '../_shared/helpers.ts';

export const headlessPort: FaultMaker = (app, params) => {
  const { name, port, servicePort } = app.target;
  const client = clientOf(app);
  const { kubectl, apply, patchPort, setEnv } = commandsFor(params, app.target);
  const ordinary = new Manifests(app.manifests, app.target).get('Service');
  delete ordinary.spec.clusterIP;
  Object.assign(ordinary.spec.ports?.[0] ?? {}, { port: servicePort });

  return {
    id: 'headless-port',
    hop: 'service',
    culprits: [
      { kind: 'Service', name },
      { kind: 'Deployment', name: client },
    ],
    spoilers: /headless|remap/i,

    breakManifests(manifests) {
      manifests.servicePort().port = servicePort;
      manifests.setEnv({ PORT: String(servicePort) }, client);
    },
    async present(context) {
      const [service, { PORT = '80', SRV_LOOKUP }, server] = await Promise.all([
        context.kube.get('Service', name),
        liveEnvironment(context, client),
        liveEnvironment(context),
      ]);
      return service?.spec.clusterIP === 'None' && SRV_LOOKUP !== 'true' && !server.PORT?.split(',').includes(PORT);
    },
    symptoms: { endpoints: 'passes', name: 'passes', callers: /refused/ },

    hints: [
      {
        text: 'The endpoints answer and the name resolves, yet the storefront is refused. Its log shows the address that it really dials. Whose is that?',
        run: lines(
          `${kubectl} logs deployment/${client} --tail 2`,
          `${kubectl} get service/${name} -o wide`,
          `${kubectl} get pods -o wide`,
        ),
        shows: /ClusterIP +None/,
      },
      {
        text: "The Service's CLUSTER-IP is None. Its name resolves straight to the pods' own addresses.",
        run: debug(params, client, `dig +short +search ${name}`),
        shows: /\d+\.\d+\.\d+\.\d+/,
      },
      {
        text: `Mapping ${servicePort} to ${port} is done by kube-proxy, on the way through a ClusterIP. A headless Service has none, so clients must dial the port that the pod itself listens on.`,
      },
    ],

    fixes: [
      {
        title: "Publish the pods' own port, and have the client dial it",
        run: lines(patchPort({ port }), setEnv(`PORT=${port}`, client)),
        tradeoff: 'The Service stays headless, for clients that want each pod by itself, and it misleads nobody.',
      },
      {
        title: 'Change only the client',
        run: setEnv(`PORT=${port}`, client),
        tradeoff: 'It works, but the Service goes on naming a port that nobody can dial.',
      },
      {
        title: 'Recreate the Service with a ClusterIP',
        run: lines(`${kubectl} delete service ${name}`, apply(ordinary)),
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
