import {
  type App,
  clusterIp,
  commandsFor,
  endpointSlice,
  type FaultMaker,
  nodePort,
  readManifests,
  resolveTarget,
  type Scenario,
  type ScenarioParams,
  sendsToClosedPort,
} from 'faultdrill';

/** The healthy system, and the checks that say what healthy means. */
function orders(params: ScenarioParams): App {
  const port = params.draw.number('port', 8000, 8100, 8400);
  const values = { port, image: params.images.app, nodePort: params.nodePort };
  // Only your app should be able to give this answer, or a stand-in would pass.
  const route = { service: 'orders', port: 80, body: /"service":"orders"/ };
  return {
    team: 'orders',
    target: { name: 'orders', kind: 'Deployment', port, servicePort: 80 },
    goal: `\`curl ${params.url}\` gets an answer from orders.`,
    manifests: readManifests(new URL('app.yaml', import.meta.url), values),
    checks: [endpointSlice(route), clusterIp(route), nodePort(route)],
  };
}

/** What went wrong, how it shows, and how it is fixed. */
const wrongPort: FaultMaker = (app, params) => {
  const { service, port } = resolveTarget(app);
  const { kubectl, workload, patchPort } = commandsFor(params, app);
  return {
    id: 'wrong-port',
    hop: 'service',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /target ?port/i,

    breakManifests(manifests) {
      manifests.servicePort().targetPort = 80;
    },
    present: sendsToClosedPort,
    symptoms: { endpoints: /refused/, 'cluster-ip': /refused/ },

    hints: [
      {
        text: 'Does the Service have endpoints?',
        run: `${kubectl} describe service ${service}`,
        shows: /Endpoints: +\d/,
      },
      {
        text: 'It does, and they refuse. Which port does the app open?',
        run: `${kubectl} logs ${workload}`,
        shows: /listening/,
      },
      { text: `The Service sends to port 80, and the app listens on ${port}.` },
    ],
    fixes: [
      {
        title: "Send the Service to the port's name",
        run: patchPort({ targetPort: 'http' }),
        tradeoff: 'It follows the pod if the number changes.',
      },
      { title: 'Send it to the number', run: patchPort({ targetPort: port }), tradeoff: 'Two places must now agree.' },
    ],
    shortcuts: [
      {
        title: 'add a replica',
        run: `${kubectl} scale ${workload} --replicas 3`,
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],
    lesson: {
      cause: `The Service sent traffic to port 80, and the app listens on ${port}.`,
      blindSpot: 'The readiness probe has a port of its own, so the pods were Ready.',
      prevention: 'Name the port, and send a request through the Service after each deploy.',
    },
  };
};

export default {
  id: 'my-scenario',
  title: 'Orders are being refused',
  level: 'beginner',
  minutes: 10,
  topics: ['services'],
  namespace: 'orders',
  story: () => 'PAGE: Nobody has been able to place an order since the last deploy. All pods are Ready.',
  app: orders,
  faults: [wrongPort],
} satisfies Scenario;
