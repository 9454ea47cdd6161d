import { commandsFor, type FaultMaker, type Ingress, lines } from '../../src/api/index.ts';

const backendOf = (ingress?: Ingress) => ingress?.spec.rules?.[0]?.http?.paths[0]?.backend.service;

export const ingressBackendPort: FaultMaker = (app, params) => {
  const { name, port, servicePort } = app.target;
  const { kubectl, patch, patchPort } = commandsFor(params, app.target);
  const route = (value: object) =>
    patch(`ingress/${name}`, [{ op: 'replace', path: '/spec/rules/0/http/paths/0/backend/service/port', value }]);

  return {
    id: 'ingress-backend-port',
    hop: 'ingress',
    culprits: [{ kind: 'Ingress', name }],
    spoilers: /backend|container'?s? ?port/i,

    breakManifests: (manifests) =>
      void Object.assign(backendOf(manifests.get('Ingress')) ?? {}, { port: { number: port } }),
    async present({ kube }) {
      const backend = backendOf(await kube.get('Ingress', name));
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
        run: lines(`${kubectl} describe ingress ${name}`, `${kubectl} get service ${name}`),
        shows: new RegExp(`${name}:${port}`),
      },
      {
        text: `The Ingress says ${port}, which is the container's port. An Ingress speaks to a Service, and must name the Service's own port, ${servicePort}.`,
      },
    ],

    fixes: [
      {
        title: "Name the Service's port in the Ingress",
        run: route({ name: 'http' }),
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
