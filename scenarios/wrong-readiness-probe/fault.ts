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
import { docsAt } from '../_shared/docs.ts';
import { podsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, service, port } = resolveTarget(app);
  const { kubectl, pods, patch, patchContainer } = commandsFor(params, app);
  const healthy = healthyManifests(app).container();
  const isSample = sampleProgram.runsIn(params, healthy);
  const path = isSample ? sampleProgram.healthPath : healthy.readinessProbe?.httpGet?.path;
  requires(path, 'an httpGet readiness probe with a path');
  // The sample program's image has no `true`, so this asks its runtime for a version.
  const runtime = isSample && sampleProgram.loopbackProbe(healthy).exec?.command?.[0];
  const alwaysSucceeds = runtime && [runtime, '--version'];
  const wrongPort = { path, port: port + 1 };
  // Only the sample program's missing paths are known, so any other program gets a wrong port.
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
      const httpGet = (await liveContainer(context))?.readinessProbe?.httpGet;
      if (!httpGet) return false;
      const probedPort = resolvePort({ port, targetPort: httpGet.port }, await liveTemplate(context)) ?? 0;
      return (
        (isSample && sampleProgram.isMissingPath(httpGet.path ?? '/')) ||
        !(await listeningPorts(context)).includes(probedPort)
      );
    },
    symptom: 'running pods were not Ready',
    symptoms: noEndpoints,
    checks: [
      guard('probe', 'The app still has a readiness probe', async (context) => {
        const container = await liveContainer(context);
        return (
          !container?.readinessProbe && 'With no probe, a new pod can get traffic before it is able to serve requests.'
        );
      }),
    ],

    hints: [
      {
        text: `Running is not the same as Ready. Compare the STATUS and READY columns of the ${name} pods, and see whether the Service lists them as endpoints.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: "The pods are Running, but READY shows 0/1, and a Service sends traffic only to Ready pods. The kubelet decides whether a pod is Ready, and the pod's events say why it is not.",
        run: `${kubectl} describe pods ${pods} | grep Readiness`,
        shows: /Readiness probe failed/,
      },
      {
        text: `The readiness probe requests ${wrong.path} on port ${wrong.port}, but the app serves ${path} on port ${port}. The app is healthy, and the probe is wrong.`,
        run: `${kubectl} get --raw /api/v1/namespaces/${params.namespace}/pods/$(${kubectl} get pods ${pods} -o jsonpath='{.items[0].metadata.name}'):${port}/proxy${path}`,
        shows: isSample ? /^ok/ : undefined,
      },
    ],

    fixes: [
      {
        title: 'Point the probe at the path and port that the app serves',
        run: patchContainer({ readinessProbe: { httpGet: { path, port } } }),
        tradeoff: 'The app itself reports when it is ready.',
      },
      {
        title: "Use a tcpSocket probe on the app's port",
        run: patchContainer({ readinessProbe: { httpGet: null, tcpSocket: { port } } }),
        tradeoff: 'There is no path to get wrong, but an open port does not prove that the app can serve requests.',
      },
    ],
    shortcuts: [
      ...(alwaysSucceeds
        ? [
            {
              title: 'replace the probe with a command that always succeeds',
              run: patchContainer({ readinessProbe: { httpGet: null, exec: { command: alwaysSucceeds } } }),
              verdict: 'workaround' as const,
              caughtBy: 'intact',
            },
          ]
        : []),

      {
        title: 'delete the readiness probe',
        run: patchContainer({ readinessProbe: null }),
        verdict: 'workaround',
        caughtBy: 'probe',
      },
      {
        title: 'set publishNotReadyAddresses on the Service',
        run: patch(`service/${service}`, { spec: { publishNotReadyAddresses: true } }),
        verdict: 'workaround',
        caughtBy: 'lasts',
      },
    ],

    lesson: {
      cause: `The readiness probe requested ${wrong.path} on port ${wrong.port}, which the app does not serve. No pod became Ready, so the Service had no ready endpoints.`,
      blindSpot:
        "The STATUS column showed Running, no container restarted, and the app logged no errors. The problem showed only in the READY column and in the pods' events.",
      prevention: 'Make each deploy wait for `kubectl rollout status`, and use a named port in the probe.',
      docs: docsAt('tasks/configure-pod-container/configure-liveness-readiness-startup-probes'),
    },
  };
};
