import {
  commandsFor,
  type FaultMaker,
  guard,
  type Ingress,
  isKind,
  lines,
  requires,
  resolveTarget,
  sampleProgram,
  ingress as throughIngress,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

const firstPathOf = (ingress?: Ingress) => ingress?.spec.rules?.[0]?.http?.paths[0];
const backendOf = (ingress?: Ingress) => firstPathOf(ingress)?.backend.service;

export const fault: FaultMaker = (app, params) => {
  const { service, port, servicePort } = resolveTarget(app);
  const { kubectl, patch, patchPort } = commandsFor(params, app);
  const ingress = app.manifests.find((object) => isKind(object, 'Ingress') && backendOf(object)?.name === service)
    ?.metadata.name;
  requires(ingress, "an Ingress whose first path leads to the target's Service");
  requires(port !== servicePort, "a Service port that differs from the container's");
  const servicePortName = healthyManifests(app).targetServicePort().name;
  requires(servicePortName, "a name on the Service's port");
  const { path = '/', pathType } = firstPathOf(healthyManifests(app).get('Ingress', ingress)) ?? {};
  // Only the sample program is known to answer at every path.
  const hasOwnPrefix =
    pathType === 'Prefix' && path !== '/' && sampleProgram.runsIn(params, healthyManifests(app).container());
  const samePaths = guard('paths', 'The app gets the same paths as before', async (context) => {
    const reaches = async (each: string) =>
      (await throughIngress({ app: app.target.name, path: each }).observe(context)).status === 'pass';
    if (!(await reaches(`${path}/page`))) return `The pages below ${path} no longer reach the app.`;
    return (await reaches('/elsewhere')) && 'The app now also gets requests for paths that belong to other teams.';
  });
  const setPath = (field: string, value: string) =>
    patch(`ingress/${ingress}`, [{ op: 'replace', path: `/spec/rules/0/http/paths/0/${field}`, value }]);
  const route = (value: object) =>
    patch(`ingress/${ingress}`, [{ op: 'replace', path: '/spec/rules/0/http/paths/0/backend/service/port', value }]);

  return {
    id: 'ingress-backend-port',
    hop: 'ingress',
    culprits: [{ kind: 'Ingress', name: ingress }],
    spoilers: /backend|container'?s? ?port/i,

    breakManifests: (manifests) =>
      void Object.assign(backendOf(manifests.get('Ingress', ingress)) ?? {}, { port: { number: port } }),
    async present({ kube }) {
      const backend = backendOf(await kube.get('Ingress', ingress));
      const offered = backend && (await kube.get('Service', backend.name))?.spec.ports;
      return Boolean(offered?.every((each) => each.port !== backend?.port.number && each.name !== backend?.port.name));
    },
    symptom: 'the Ingress returned an error',
    symptoms: { ingress: ['HTTP 404', 'HTTP 503'] },
    checks: hasOwnPrefix ? [samePaths] : [],

    hints: [
      {
        text: "The Service works from inside the cluster, so the problem is between the client and the Service. The error page comes from the ingress controller. Read the controller's log.",
        run: `${kubectl} logs deployment/traefik | grep -i 'error' | tail -n 3`,
        shows: /port not found/,
      },
      {
        text: 'The controller cannot find the port that the Ingress refers to, so it created no route. Compare the Ingress with the Service.',
        run: lines(`${kubectl} describe ingress ${ingress}`, `${kubectl} get service ${service}`),
        shows: new RegExp(`${service}:${port}`),
      },
      {
        text: `The Ingress refers to port ${port}, which is the container's port. The backend of an Ingress is a Service, so it must refer to the Service's port, ${servicePort}.`,
      },
    ],

    fixes: [
      {
        title: "In the Ingress, refer to the Service's port by name",
        run: route({ name: servicePortName }),
        tradeoff: "The Ingress keeps working if the Service's or the container's port number changes.",
      },
      {
        title: "In the Ingress, refer to the Service's port by number",
        run: route({ number: servicePort }),
        tradeoff: 'This is also correct, but the two port numbers are easy to confuse again.',
      },
    ],
    shortcuts: [
      ...(hasOwnPrefix
        ? [
            ['path', '/'],
            ['pathType', 'Exact'],
          ]
        : []
      ).map(([field = '', value = '']) => ({
        title: `correct the port, and set ${field} to ${value}`,
        run: lines(setPath(field, value), route({ number: servicePort })),
        verdict: 'workaround' as const,
        caughtBy: 'paths',
      })),
      stillBroken('change targetPort', patchPort({ targetPort: servicePort }), 'ingress'),
    ],

    lesson: {
      cause: `The Ingress referred to the container's port, ${port}, instead of the Service's port, ${servicePort}.`,
      blindSpot:
        "The API server does not check that an Ingress's Service or port exists, and the Service and its pods were healthy. Some ingress controllers accept the container's port, so this mistake may appear only when you switch controllers.",
      prevention: "Refer to the Service's port by name, and send a request through the Ingress after each deploy.",
      docs: docsAt('concepts/services-networking/ingress'),
    },
  };
};
