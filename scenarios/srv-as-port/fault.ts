import { commandsFor, type FaultMaker, lines, liveEnvironment } from '../../src/api/index.ts';
import { askTheClient, clientOf, debug, onlyCallers } from '../_shared/helpers.ts';

export const srvAsPort: FaultMaker = (app, params) => {
  const { name, port, servicePort } = app.target;
  const client = clientOf(app);
  const { kubectl, setEnv, patchPort } = commandsFor(params, app.target);
  const record = `_http._tcp.${name}`;
  const fullName = `${record}.${params.namespace}.svc.cluster.local`;
  const podAddress = `$(${kubectl} get pods -l app=${name} -o jsonpath='{.items[0].status.podIP}')`;

  return {
    id: 'srv-as-port',
    hop: 'client',
    culprits: [{ kind: 'Deployment', name: client }],
    repairs: [{ kind: 'Service', name }],
    spoilers: /\bsrv\b|_tcp/i,

    breakManifests: (manifests) => manifests.setEnv({ PORT: record }, client),
    async present(context) {
      const { PORT = '', SRV_LOOKUP } = await liveEnvironment(context, client);
      return /\D/.test(PORT) && SRV_LOOKUP !== 'true';
    },
    symptoms: onlyCallers(/not sent/),

    hints: [
      askTheClient(app, params, /invalid port/),
      {
        text: `PORT holds the name of an SRV record, and the client uses it as if it were a number. Is the record real? A plain nslookup says no, which misleads: it asks for addresses, not SRV. And dig does not use the search list, so it needs the full name.`,
        run: debug(params, client, `nslookup ${record}; dig +short -t srv ${fullName}`),
        shows: new RegExp(`\\d+ \\d+ ${servicePort} ${name}`),
      },
      {
        text: `The record is real, and gives port ${servicePort}. But nothing in Kubernetes looks it up for you: a variable is only text. Give the client a number, or turn on its own look-up with SRV_LOOKUP=true.`,
      },
    ],

    fixes: [
      {
        title: "Give the client the Service's port number",
        run: setEnv(`PORT=${servicePort}`, client),
        tradeoff: 'The plainest, though the number now stands in two places.',
      },
      {
        title: 'Put the Service on port 80, and give the client no port',
        run: lines(patchPort({ port: 80 }), setEnv('PORT-', client)),
        tradeoff: 'Nothing is left to configure, but every other caller must move too.',
      },
      {
        title: 'Have the client really look the record up',
        run: setEnv('SRV_LOOKUP=true', client),
        tradeoff: 'It follows the Service if the port changes. Few clients can.',
      },
    ],
    shortcuts: [
      {
        title: "dial a pod's address",
        run: setEnv(`HOST=${podAddress} PORT=${port}`, client),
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
