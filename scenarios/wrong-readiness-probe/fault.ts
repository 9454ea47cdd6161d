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
import { readinessFault } from '../_faults/probes.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { service, port } = resolveTarget(app);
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
  const base = readinessFault(app, params, {
    probe: { httpGet: wrong, periodSeconds: 1, timeoutSeconds: 3 },
    shows: /Readiness probe failed/,
    what: `asked for ${wrong.path} on port ${wrong.port}, and the app serves ${path} on port ${port}`,
    async present(context) {
      const httpGet = (await liveContainer(context))?.readinessProbe?.httpGet;
      if (!httpGet) return false;
      const probedPort = resolvePort({ port, targetPort: httpGet.port }, await liveTemplate(context)) ?? 0;
      return (
        (isSample && sampleProgram.isMissingPath(httpGet.path ?? '/')) ||
        !(await listeningPorts(context)).includes(probedPort)
      );
    },
  });

  return {
    ...base,
    id: 'wrong-readiness-probe',
    hop: 'endpoints',
    checks: [
      guard('probe', 'The app still has a readiness probe', async (context) => {
        const container = await liveContainer(context);
        return (
          !container?.readinessProbe && 'With no probe, a new pod can get traffic before it is able to serve requests.'
        );
      }),
    ],

    hints: [
      base.hints[0],
      base.hints[1],
      {
        text: base.hints[2].text,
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

      workaround('delete the readiness probe', patchContainer({ readinessProbe: null }), 'probe'),
      workaround(
        'set publishNotReadyAddresses on the Service',
        patch(`service/${service}`, { spec: { publishNotReadyAddresses: true } }),
        'lasts',
      ),
    ],
  };
};
