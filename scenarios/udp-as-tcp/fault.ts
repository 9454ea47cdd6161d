import { commandsFor, type FaultMaker, requires, resolveTarget } from 'faultdrill';
import { protocolFault } from '../_faults/ports.ts';
import { debug, docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  requires(healthyManifests(app).targetServicePort().protocol === 'UDP', 'a Service port with the protocol UDP');
  const target = resolveTarget(app);
  const { service, port, servicePort } = target;
  const { kubectl, patch, patchPort } = commandsFor(params, app);
  const udp = { name: 'datagrams', port: servicePort, targetPort: port, protocol: 'UDP' };
  const base = protocolFault(app, params);

  return {
    ...base,
    id: 'udp-as-tcp',
    breakManifests: (manifests) => void delete manifests.targetServicePort().protocol,

    hints: [
      base.hints[0],
      {
        text: "The pod answers at its own IP address and the port numbers match, but nothing comes back through the Service. A port has a protocol as well as a number. List the pod's TCP and UDP sockets.",
        run: debug(params, target, 'ss -tuln'),
        shows: new RegExp(`udp .*:${port}`),
      },
      {
        text: "The app listens on UDP, but the Service's port is TCP, which is the default when no protocol is set. So kube-proxy has no rule for UDP packets to that port, and they never reach the pod.",
        run: `${kubectl} get service ${service}`,
        shows: /\/TCP/,
      },
    ],

    fixes: [
      ...base.fixes,
      {
        title: 'Add a UDP port, and keep the TCP port',
        run: patch(`service/${service}`, [{ op: 'add', path: '/spec/ports/-', value: udp }]),
        tradeoff:
          'This is right for an app that uses both protocols, such as a DNS server. Here it leaves a TCP port that nothing listens on. `kubectl edit` and `apply` merge ports by their number, so add it with a JSON patch or `kubectl replace`.',
      },
    ],
    shortcuts: [stillBroken('rename the port', patchPort({ name: 'udp' }), 'cluster-ip')],

    lesson: {
      cause: 'The app listened on UDP, but its Service port set no protocol, so the port defaulted to TCP.',
      blindSpot:
        'The Service had an endpoint, and the port numbers matched. UDP has no handshake, so most senders never notice that their packets are lost.',
      prevention: 'Set the protocol on every port that is not TCP, and test it with a request that expects a reply.',
      docs: docsAt('reference/networking/service-protocols'),
    },
  };
};
