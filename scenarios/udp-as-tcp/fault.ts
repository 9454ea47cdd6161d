import { commandsFor, type FaultMaker, requires, resolveTarget } from 'faultdrill';
import { checkPodsAndEndpoints, debug } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';

export const fault: FaultMaker = (app, params) => {
  requires(healthyManifests(app).servicePort().protocol === 'UDP', 'a Service port with the protocol UDP');
  const target = resolveTarget(app);
  const { service, port, servicePort } = target;
  const { kubectl, patch, patchPort } = commandsFor(params, app);
  const udp = { name: 'datagrams', port: servicePort, targetPort: port, protocol: 'UDP' };

  return {
    id: 'udp-as-tcp',
    hop: 'service',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /\budp\b|protocol/i,

    breakManifests: (manifests) => void delete manifests.servicePort().protocol,
    present: async ({ kube }) =>
      !(await kube.get('Service', service))?.spec.ports?.some(({ protocol }) => protocol === 'UDP'),
    symptoms: { endpoints: 'passes', 'cluster-ip': /timed out|unreachable/, callers: /timed out|unreachable/ },

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pod answers at its own address, the numbers agree, and yet nothing comes back through the Service. A port is a number and a protocol. List both kinds of socket.',
        run: debug(params, target, 'ss -tuln'),
        shows: new RegExp(`udp .*:${port}`),
      },
      {
        text: "The app takes datagrams, and the Service's port is TCP, the default when none is given. So no rule matches a datagram for that address, and it is simply lost.",
        run: `${kubectl} get service ${service}`,
        shows: /\/TCP/,
      },
    ],

    fixes: [
      {
        title: "Make the Service's port UDP",
        run: patchPort({ protocol: 'UDP' }),
        tradeoff: 'The Service then says exactly what the app does.',
      },
      {
        title: 'Add a UDP port beside the TCP one',
        run: patch(`service/${service}`, [{ op: 'add', path: '/spec/ports/-', value: udp }]),
        tradeoff: 'Right for an app that speaks both, as DNS does. Here it leaves a port that leads nowhere.',
      },
    ],
    shortcuts: [
      { title: 'rename the port', run: patchPort({ name: 'udp' }), verdict: 'broken', caughtBy: 'cluster-ip' },
    ],

    lesson: {
      cause: 'The app listens on UDP, and its Service port gave no protocol, so it was TCP.',
      blindSpot:
        'Endpoints were populated and the numbers agreed. UDP has no handshake, so most senders never learn that nothing arrives.',
      prevention: 'Write the protocol on every port that is not TCP, and test with a datagram that expects an answer.',
    },
  };
};
