import { commandsFor, type FaultMaker, lines, liveEnvironment, requires, resolveTarget } from 'faultdrill';
import { debug, docsAt } from '../_shared/hints.ts';
import { healthyManifests, requireClient } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { service, port, servicePort, servicePortIndex } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const clientWorkload = `${client.kind.toLowerCase()}/${client.name}`;
  const { kubectl, apply, patchPort, setEnv } = commandsFor(params, app);
  requires(healthyManifests(app).get('Service').spec.clusterIP === 'None', 'a headless Service');
  const withClusterIp = healthyManifests(app).get('Service');
  delete withClusterIp.spec.clusterIP;
  Object.assign(withClusterIp.spec.ports?.[servicePortIndex] ?? {}, { port: servicePort });

  return {
    id: 'headless-port',
    hop: 'service',
    culprits: [
      { kind: 'Service', name: service },
      { kind: client.kind, name: client.name },
    ],
    repairs: [{ kind: 'Service', name: '*' }],
    spoilers: /headless|remap/i,

    breakManifests(manifests) {
      manifests.targetServicePort().port = servicePort;
      manifests.setEnv({ PORT: String(servicePort) }, client.name);
    },
    async present(context) {
      const [live, { HOST = '', PORT = '80', SRV_LOOKUP }, server] = await Promise.all([
        context.kube.get('Service', service),
        liveEnvironment(context, client.name),
        liveEnvironment(context),
      ]);
      const callsPods = live?.spec.clusterIP === 'None' && HOST.split('.')[0] === service;
      return callsPods && SRV_LOOKUP !== 'true' && !server.PORT?.split(',').includes(PORT);
    },
    symptom: "the client's connections were refused",
    symptoms: { endpoints: 'passes', name: 'passes', callers: ['refused'] },

    hints: [
      {
        text: 'The endpoints answer and the name resolves, but the storefront gets "connection refused". Its log shows the IP address that it connects to. Does that address belong to the Service, or to a pod?',
        run: lines(
          `${kubectl} logs ${clientWorkload} --tail 2`,
          `${kubectl} get service/${service} -o wide`,
          `${kubectl} get pods -o wide`,
        ),
        shows: /ClusterIP +None/,
      },
      {
        text: "The Service's CLUSTER-IP is None, so it is a headless Service. Its name resolves directly to the IP addresses of the pods.",
        run: debug(params, client, `dig +short +search ${service}`),
        shows: /\d+\.\d+\.\d+\.\d+/,
      },
      {
        text: `kube-proxy translates port ${servicePort} to targetPort ${port} only for traffic that goes to a ClusterIP. A headless Service has no ClusterIP, so clients must connect to the port that the pod listens on.`,
      },
    ],

    fixes: [
      {
        title: "Use the pods' port in both the Service and the client",
        run: lines(patchPort({ port }), setEnv(`PORT=${port}`, client.name)),
        tradeoff:
          'The Service stays headless, for clients that need to reach individual pods, and it shows the port that really works.',
      },
      {
        title: 'Change only the client',
        run: setEnv(`PORT=${port}`, client.name),
        tradeoff: 'It works, but the Service still lists a port that no client can connect to.',
      },
      {
        title: 'Recreate the Service with a ClusterIP',
        run: lines(`${kubectl} delete service ${service}`, apply(withClusterIp)),
        tradeoff:
          'You get port translation and load balancing. But clusterIP cannot be edited, so the Service must be deleted first, and its name no longer resolves to individual pods.',
      },
      {
        title: 'Add a second Service with a ClusterIP, and point the client at it',
        run: lines(
          apply({ ...withClusterIp, metadata: { ...withClusterIp.metadata, name: `${service}-balanced` } }),
          setEnv(`HOST=${service}-balanced`, client.name),
        ),
        tradeoff: 'Database charts often do this. Clients can choose between one address and the individual pods.',
      },
    ],
    shortcuts: [stillBroken('change targetPort', patchPort({ targetPort: port }), 'callers')],

    lesson: {
      cause: `The Service was headless, so nothing translated its port ${servicePort} to port ${port} on the pods.`,
      blindSpot:
        'A headless Service accepts port and targetPort, and `kubectl describe` shows them as it does for any Service. But kube-proxy ignores headless Services, so a client reaches the pod on whichever port it connects to.',
      prevention: 'On a headless Service, keep port equal to targetPort.',
      docs: docsAt('concepts/services-networking/service'),
    },
  };
};
