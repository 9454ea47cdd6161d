import {
  commandsFor,
  type FaultMaker,
  listeningPorts,
  liveContainer,
  liveTemplate,
  resolvePort,
} from '../../src/api/index.ts';
import { guard } from '../../verifiers/index.ts';
import { followThePath, noEndpoints } from '../_shared/helpers.ts';

export const wrongReadinessProbe: FaultMaker = (app, params) => {
  const { name, port } = app.target;
  const { kubectl, patch, patchContainer } = commandsFor(params, app.target);
  const wrong = params.draw.pick('probe', [
    { path: '/health', port },
    { path: '/ready', port },
    { path: '/healthz', port: port + 1 },
  ]);

  return {
    id: 'wrong-readiness-probe',
    hop: 'endpoints',
    culprits: [{ kind: 'Deployment', name }],
    spoilers: /readiness|\bprobe\b/i,

    breakManifests(manifests) {
      manifests.container().readinessProbe = { httpGet: wrong, periodSeconds: 1, timeoutSeconds: 3 };
    },
    async present(context) {
      const asks = (await liveContainer(context))?.readinessProbe?.httpGet;
      if (!asks) return false;
      const dialled = resolvePort({ port, targetPort: asks.port }, await liveTemplate(context)) ?? 0;
      return (
        /^\/(health(?!z$)|ready|live)/.test(asks.path ?? '/') || !(await listeningPorts(context)).includes(dialled)
      );
    },
    symptoms: noEndpoints,
    checks: [
      guard('probe', 'The app still has a readiness probe', async (context) => {
        const container = await liveContainer(context);
        return !container?.readinessProbe && 'With no probe, each new pod gets traffic before it can serve it.';
      }),
    ],

    hints: [
      followThePath(app, params),
      {
        text: 'The pods are Running but 0/1 Ready, and a Service sends only to ready pods. The kubelet decides that, and its events say why.',
        run: `${kubectl} describe pods -l app=${name} | grep Readiness`,
        shows: /Readiness probe failed/,
      },
      {
        text: `The probe asks for ${wrong.path} on port ${wrong.port}. The app is well, and answers /healthz on ${port}. It is the question that is wrong.`,
        run: `${kubectl} get --raw /api/v1/namespaces/${params.namespace}/pods/$(${kubectl} get pods -l app=${name} -o jsonpath='{.items[0].metadata.name}'):${port}/proxy/healthz`,
        shows: /^ok/,
      },
    ],

    fixes: [
      {
        title: 'Point the probe at the path and port that the app serves',
        run: patchContainer({ readinessProbe: { httpGet: { path: '/healthz', port } } }),
        tradeoff: 'The app itself says when it is ready.',
      },
      {
        title: 'Probe the port alone',
        run: patchContainer({ readinessProbe: { httpGet: null, tcpSocket: { port } } }),
        tradeoff: 'There is no path to get wrong, but an open port is a weaker sign than an answer.',
      },
    ],
    shortcuts: [
      {
        title: 'delete the probe',
        run: patchContainer({ readinessProbe: null }),
        verdict: 'workaround',
        caughtBy: 'probe',
      },
      {
        title: 'publish addresses that are not ready',
        run: patch(`service/${name}`, { spec: { publishNotReadyAddresses: true } }),
        verdict: 'workaround',
        caughtBy: 'lasts',
      },
    ],

    lesson: {
      cause: `The readiness probe asked for ${wrong.path} on port ${wrong.port}, which the app does not serve. No pod became Ready, so the Service had no ready endpoints.`,
      blindSpot:
        "The STATUS column said Running, nothing restarted, and the app's log was clean. Only the READY column and the events showed it.",
      prevention: 'Let deploys wait for `kubectl rollout status`, and give the probe the port by name.',
    },
  };
};
