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

/** The healthy app, and the checks that must pass when it works. */
function orders(params: ScenarioParams): App {
  const port = params.draw.number('port', 8000, 8100, 8400);
  const values = { port, image: params.images.app, nodePort: params.nodePort };
  // Match a response that only your app gives. Otherwise any pod that returns 200 would pass the checks.
  const route = { service: 'orders', port: 80, body: /"service":"orders"/ };
  return {
    team: 'orders',
    target: { name: 'orders', kind: 'Deployment', port, servicePort: 80 },
    goal: `\`curl ${params.url}\` gets an answer from orders.`,
    manifests: readManifests(new URL('app.yaml', import.meta.url), values),
    checks: [endpointSlice(route), clusterIp(route), nodePort(route)],
  };
}

/** The fault: how it breaks the app, what the symptoms are, and how to fix it. */
const wrongPort: FaultMaker = (app, params) => {
  const { service, port } = resolveTarget(app);
  const { kubectl, workload, patchPort } = commandsFor(params, app);
  return {
    id: 'wrong-port',
    hop: 'service',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /target ?port/i,

    breakManifests(manifests) {
      manifests.targetServicePort().targetPort = 80;
    },
    present: sendsToClosedPort,
    symptoms: { endpoints: ['refused'], 'cluster-ip': ['refused'] },

    hints: [
      {
        text: 'Does the Service have endpoints?',
        run: `${kubectl} describe service ${service}`,
        shows: /Endpoints: +\d/,
      },
      {
        text: 'The Service has endpoints, but they refuse connections. Which port does the app listen on?',
        run: `${kubectl} logs ${workload}`,
        shows: /listening/,
      },
      { text: `The Service's targetPort is 80, but the app listens on port ${port}.` },
    ],
    fixes: [
      {
        title: "Set targetPort to the port's name",
        run: patchPort({ targetPort: 'http' }),
        tradeoff: 'The Service keeps working if the port number changes.',
      },
      {
        title: "Set targetPort to the port's number",
        run: patchPort({ targetPort: port }),
        tradeoff: 'The number is now in two places, which must stay the same.',
      },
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
      cause: `The Service sent traffic to port 80, but the app listened on port ${port}.`,
      blindSpot: "The readiness probe does not use the Service's targetPort, so the pods were Ready.",
      prevention: 'Use a named targetPort, and send a request through the Service after each deploy.',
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
