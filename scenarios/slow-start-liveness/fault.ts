import {
  type Container,
  commandsFor,
  type FaultMaker,
  guard,
  type HealthProbe,
  lines,
  liveContainer,
  liveEnvironment,
  resolveTarget,
} from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { crashLogs, docsAt, podWarnings } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

/** How long a container has before a probe that fails from the start gets it killed. */
function secondsToStart({ startupProbe, livenessProbe }: Container): number {
  const secondsOf = ({ initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 }: HealthProbe) =>
    initialDelaySeconds + periodSeconds * (failureThreshold - 1);
  const probe = startupProbe ?? livenessProbe;
  return probe ? secondsOf(probe) : Infinity;
}

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, pods, patchContainer, setEnv } = commandsFor(params, app);
  const warmUp = params.draw.number('warm-up', 7, 7, 8);
  const httpGet = { path: '/healthz', port: 'http' };
  const startupProbe = { httpGet, periodSeconds: 1, failureThreshold: 60 };
  const isDelay = params.draw.pick('setting', [true, false]);

  return {
    id: 'slow-start-liveness',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /liveness|startup/i,

    prepareManifests(manifests) {
      manifests.setEnv({ WARM_UP_SECONDS: String(warmUp) });
      const livenessProbe = { httpGet, periodSeconds: 1, timeoutSeconds: 3, initialDelaySeconds: isDelay ? 30 : 0 };
      Object.assign(manifests.container(), { livenessProbe }, !isDelay && { startupProbe: { ...startupProbe } });
    },
    breakManifests(manifests) {
      const container = manifests.container();
      if (container.startupProbe) delete container.startupProbe;
      else Object.assign(container.livenessProbe ?? {}, { initialDelaySeconds: 1 });
    },
    async present(context) {
      const container = await liveContainer(context);
      return container !== undefined && secondsToStart(container) < warmUp;
    },
    checks: [
      guard(
        'warm-up',
        'The API still loads its whole catalog',
        async (context) =>
          !(Number((await liveEnvironment(context)).WARM_UP_SECONDS) >= warmUp) &&
          'The API no longer takes the time that it needs to load its catalog.',
      ),
    ],
    symptom: 'the pods restarted before they were ready',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pods restart, and are never ready. Read how far the program gets each time, and how it ends.`,
        run: lines(`${kubectl} get pods ${pods}`, crashLogs(params, `${pods} --tail 3`)),
        shows: /loading the catalog/,
      },
      {
        text: "The program does not crash. It is sent SIGTERM while it is still loading. The pod's events say who sends that.",
        ...podWarnings(app, params, /Liveness probe failed/),
      },
      {
        text: `The API needs ${warmUp} s before it listens. Its liveness probe gives up after about 3 s, and the kubelet restarts the container, which then begins again. The probe is useful later, so it needs to wait, and not to go.`,
        run: `${kubectl} describe ${workload} | grep -E 'Liveness|Startup|WARM_UP'`,
        shows: /Liveness/,
      },
    ],

    fixes: [
      {
        title: 'Add a startup probe',
        run: patchContainer({ startupProbe }),
        tradeoff:
          'The liveness probe begins as soon as the app has started, however long that took. After that, a hung process is still noticed quickly.',
      },
      {
        title: 'Delay the liveness probe',
        run: patchContainer({ livenessProbe: { initialDelaySeconds: 30 } }),
        tradeoff: 'It is simple, but the number is a guess that the catalog can outgrow again.',
      },
    ],
    shortcuts: [
      workaround('delete the liveness probe', patchContainer({ livenessProbe: null }), 'intact'),
      workaround('skip the loading', setEnv('WARM_UP_SECONDS-'), 'warm-up'),
    ],

    lesson: {
      cause: `The API needed ${warmUp} s to start, and its liveness probe allowed about 3 s. The kubelet killed every container before it was ready.`,
      blindSpot:
        'The log showed no error, and the exit code was 0. The status CrashLoopBackOff suggested a crash, although the kubelet did the stopping.',
      prevention:
        'Give a program with a slow start a startup probe that allows several times its usual time, and keep the liveness probe for a process that hangs.',
      docs: docsAt('tasks/configure-pod-container/configure-liveness-readiness-startup-probes'),
    },
  };
};
