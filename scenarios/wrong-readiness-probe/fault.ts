import {
  commandsFor,
  type FaultMaker,
  guard,
  listeningPorts,
  liveContainer,
  liveTemplate,
  requires,
  resolvePort,
  resolveTarget,
  sampleProgram,
} from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, port } = resolveTarget(app);
  const { kubectl, pods, patch, patchContainer } = commandsFor(params, app);
  const healthy = healthyManifests(app).container();
  const isSample = sampleProgram.runsIn(params, healthy);
  const path = isSample ? sampleProgram.healthPath : healthy.readinessProbe?.httpGet?.path;
  requires(path, 'an httpGet readiness probe with a path');
  const wrongPort = { path, port: port + 1 };
  // We cannot know which paths another program lacks.
  const wrong = isSample
    ? params.draw.pick('probe', [{ path: '/health', port }, { path: '/ready', port }, wrongPort])
    : wrongPort;

  return {
    id: 'wrong-readiness-probe',
    hop: 'endpoints',
    culprits: [{ kind, name }],
    spoilers: /readiness|\bprobe\b/i,

    breakManifests(manifests) {
      manifests.container().readinessProbe = { httpGet: wrong, periodSeconds: 1, timeoutSeconds: 3 };
    },
    async present(context) {
      const asks = (await liveContainer(context))?.readinessProbe?.httpGet;
      if (!asks) return false;
      const dialled = resolvePort({ port, targetPort: asks.port }, await liveTemplate(context)) ?? 0;
      return (
        (isSample && sampleProgram.isMissingPath(asks.path ?? '/')) ||
        !(await listeningPorts(context)).includes(dialled)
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
      checkPodsAndEndpoints(app, params),
      {
        text: 'The pods are Running but 0/1 Ready, and a Service sends only to ready pods. The kubelet decides that, and its events say why.',
        run: `${kubectl} describe pods ${pods} | grep Readiness`,
        shows: /Readiness probe failed/,
      },
      {
        text: `The probe asks for ${wrong.path} on port ${wrong.port}. The app is well, and answers ${path} on ${port}. It is the question that is wrong.`,
        run: `${kubectl} get --raw /api/v1/namespaces/${params.namespace}/pods/$(${kubectl} get pods ${pods} -o jsonpath='{.items[0].metadata.name}'):${port}/proxy${path}`,
        shows: isSample ? /^ok/ : undefined,
      },
    ],

    fixes: [
      {
        title: 'Point the probe at the path and port that the app serves',
        run: patchContainer({ readinessProbe: { httpGet: { path, port } } }),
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
        run: patch(`service/${service}`, { spec: { publishNotReadyAddresses: true } }),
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
