import { commandsFor, type FaultMaker, lines, liveEnvironment, requires, resolveTarget } from 'faultdrill';
import { debug, readClientLog } from '../_shared/hints.ts';
import { healthyManifests, requireClient } from '../_shared/requirements.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { service, port, servicePort } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const { kubectl, pods, patchPort, setEnv } = commandsFor(params, app);
  const offeredName = healthyManifests(app).servicePort().name;
  requires(offeredName, "a name on the Service's port");
  const record = `_${offeredName}._tcp.${service}`;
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
      return /\D/.test(PORT) && SRV_LOOKUP !== 'true';
    },
    symptoms: onlyCallers(/not sent/),

    hints: [
      readClientLog(app, params, /invalid port/),
      {
        text: `PORT holds the name of an SRV record, and the client uses it as if it were a number. Is the record real? A plain nslookup says no, which misleads: it asks for addresses, not SRV. And dig does not use the search list, so it needs the full name.`,
        run: debug(params, client, `nslookup ${record}; dig +short -t srv ${fullName}`),
        shows: new RegExp(`\\d+ \\d+ ${servicePort} ${service}`),
      },
      {
        text: `The record is real, and gives port ${servicePort}. But nothing in Kubernetes looks it up for you: a variable is only text. Give the client a number, or turn on its own look-up with SRV_LOOKUP=true.`,
      },
    ],

    fixes: [
      {
        title: "Give the client the Service's port number",
        run: setEnv(`PORT=${servicePort}`, client.name),
        tradeoff: 'The plainest, though the number now stands in two places.',
      },
      {
        title: 'Put the Service on port 80, and give the client no port',
        run: lines(patchPort({ port: 80 }), setEnv('PORT-', client.name)),
        tradeoff: 'Nothing is left to configure, but every other caller must move too.',
      },
      {
        title: 'Have the client really look the record up',
        run: setEnv('SRV_LOOKUP=true', client.name),
        tradeoff: 'It follows the Service if the port changes. Few clients can.',
      },
    ],
    shortcuts: [
      {
        title: "dial a pod's address",
        run: setEnv(`HOST=${podAddress} PORT=${port}`, client.name),
        verdict: 'workaround',
        caughtBy: 'by-name',
        fragile: true,
      },
    ],

    lesson: {
      cause: `The storefront's PORT was "${record}", the name of an SRV record, and it used that text as a port.`,
      blindSpot:
        "The Service was healthy from every other angle, and the storefront's readiness does not depend on its calls. No connection was ever attempted, so the backend's log had nothing.",
      prevention: 'Validate configuration at start-up, so that a bad value fails the rollout.',
    },
  };
};
