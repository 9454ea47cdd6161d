import { commandsFor, type FaultMaker, lines, liveEnvironment, requires, resolveTarget } from 'faultdrill';
import { clientLog, debug, docsAt } from '../_shared/hints.ts';
import { healthyManifests, requireClient } from '../_shared/requirements.ts';
import { fragileWorkaround } from '../_shared/shortcuts.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { service, port, servicePort } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const { kubectl, pods, patchPort, setEnv } = commandsFor(params, app);
  const servicePortName = healthyManifests(app).targetServicePort().name;
  requires(servicePortName, "a name on the Service's port");
  const record = `_${servicePortName}._tcp.${service}`;
  const fullName = `${record}.${params.namespace}.svc.cluster.local`;
  const podAddress = `$(${kubectl} get pods ${pods} -o jsonpath='{.items[0].status.podIP}')`;

  return {
    id: 'srv-as-port',
    hop: 'client',
    culprits: [{ kind: client.kind, name: client.name }],
    repairs: [{ kind: 'Service', name: service }],
    spoilers: /\bsrv\b|_tcp/i,

    breakManifests: (manifests) => manifests.setEnv({ PORT: record }, client.name),
    async present(context) {
      const { PORT = '', SRV_LOOKUP } = await liveEnvironment(context, client.name);
      // The kubelet replaces $(NAME) with the value of that variable.
      return !/^(\d*|\$\(\w+\))$/.test(PORT) && SRV_LOOKUP !== 'true';
    },
    symptom: 'the client sent no requests',
    symptoms: onlyCallers(['not sent']),

    hints: [
      {
        text: `The Service works, but ${client.name} sends it no request at all. So the problem is inside ${client.name}. Its log says why it does not connect.`,
        ...clientLog(app, params, /invalid port/),
      },
      {
        text: "The client's PORT variable contains the name of a DNS SRV record, but the client expects a number. Does that record exist? A plain nslookup cannot tell you, because it asks for address records, not SRV records. Use dig with the full name, because dig does not use the DNS search list by default.",
        run: debug(params, client, `nslookup ${record}; dig +short -t srv ${fullName}`),
        shows: new RegExp(`\\d+ \\d+ ${servicePort} ${service}`),
      },
      {
        text: `The SRV record exists, and it gives port ${servicePort}. But Kubernetes does not look it up for the client: an environment variable is only text. Set PORT to a number, or turn on this client's own SRV lookup with SRV_LOOKUP=true.`,
      },
    ],

    fixes: [
      {
        title: "Set the client's PORT to the Service's port number",
        run: setEnv(`PORT=${servicePort}`, client.name),
        tradeoff: 'This is the simplest fix, but the port number is now in two places.',
      },
      {
        title: 'Move the Service to port 80, and remove PORT from the client',
        run: lines(patchPort({ port: 80 }), setEnv('PORT-', client.name)),
        tradeoff: 'The client needs no port setting, but every other client of the Service must change to port 80 too.',
      },
      {
        title: "Turn on the client's SRV lookup",
        run: setEnv('SRV_LOOKUP=true', client.name),
        tradeoff: "The client keeps working if the Service's port changes. But few clients support SRV lookups.",
      },
      {
        title: 'Take the port from the variable that the kubelet sets for the Service',
        run: setEnv(`'PORT=$(${service.toUpperCase().replaceAll('-', '_')}_SERVICE_PORT)'`, client.name),
        tradeoff:
          'The manifest has no port number. But the Service must exist before the pod starts, and a new port needs a restart.',
      },
    ],
    shortcuts: [
      fragileWorkaround(
        "connect to the DNS name of a pod's IP address",
        setEnv(`HOST=$(echo ${podAddress} | tr . -).${params.namespace}.pod.cluster.local PORT=${port}`, client.name),
        'by-name',
      ),
      fragileWorkaround(
        "connect to a pod's IP address",
        setEnv(`HOST=${podAddress} PORT=${port}`, client.name),
        'by-name',
      ),
    ],

    lesson: {
      cause: `The storefront's PORT was "${record}", the name of an SRV record. The storefront did not look up the record, and tried to use the name as a port number.`,
      blindSpot:
        "The Service and its pods were healthy, and the storefront's readiness probe does not depend on its calls. The storefront never opened a connection, so the backend's log showed nothing.",
      prevention: 'Validate the configuration at startup, so that a bad value stops the rollout.',
      docs: docsAt('concepts/services-networking/dns-pod-service'),
    },
  };
};
