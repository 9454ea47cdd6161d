import { commandsFor, type FaultMaker, type Ingress, isKind, lines, requires, resolveTarget } from 'faultdrill';
import { healthyManifests } from '../_shared/requirements.ts';

const backendOf = (ingress?: Ingress) => ingress?.spec.rules?.[0]?.http?.paths[0]?.backend.service;

export const fault: FaultMaker = (app, params) => {
  const { service, port, servicePort } = resolveTarget(app);
  const { kubectl, patch, patchPort } = commandsFor(params, app);
  const ingress = app.manifests.find((object) => isKind(object, 'Ingress') && backendOf(object)?.name === service)
    ?.metadata.name;
  requires(ingress, "an Ingress whose first path leads to the target's Service");
  requires(port !== servicePort, "a Service port that differs from the container's");
  const offeredName = healthyManifests(app).servicePort().name;
  requires(offeredName, "a name on the Service's port");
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
    symptoms: { ingress: /HTTP (404|503)/ },

    hints: [
      {
        text: "The Service works from inside the cluster, so the trouble is in front of it. The error page is the ingress controller's own. Read its log.",
        run: `${kubectl} logs deployment/traefik | grep -i 'error' | tail -n 3`,
        shows: /port not found/,
      },
      {
        text: 'The controller cannot find the port that the Ingress names, so it made no route. Put the Ingress beside the Service.',
        run: lines(`${kubectl} describe ingress ${ingress}`, `${kubectl} get service ${service}`),
        shows: new RegExp(`${service}:${port}`),
      },
      {
        text: `The Ingress says ${port}, which is the container's port. An Ingress speaks to a Service, and must name the Service's own port, ${servicePort}.`,
      },
    ],

    fixes: [
      {
        title: "Name the Service's port in the Ingress",
        run: route({ name: offeredName }),
        tradeoff: 'It survives a change of number on either side.',
      },
      {
        title: "Give the Service's port number",
        run: route({ number: servicePort }),
        tradeoff: 'Just as correct, and as easy to confuse next time.',
      },
    ],
    shortcuts: [
      {
        title: 'change targetPort',
        run: patchPort({ targetPort: servicePort }),
        verdict: 'broken',
        caughtBy: 'ingress',
      },
    ],

    lesson: {
      cause: `The Ingress named port ${port}, the container's. The Service offers ${servicePort}.`,
      blindSpot:
        'The API server does not check that an Ingress leads anywhere, and everything behind it was healthy. Some controllers tolerate this mistake, so it can first show when you change controller.',
      prevention: "Refer to the Service's port by name, and test through the ingress after each deploy.",
    },
  };
};
