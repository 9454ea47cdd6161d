import { commandsFor, type FaultMaker, lines, liveContainer, liveEnvironment, resolveTarget, steady } from 'faultdrill';
import { requireRole } from '../_shared/requirements.ts';

function mebibytes(quantity = '1Ti'): number {
  const [, number, unit = '', binary] = /^([\d.]+)([kKMGT]?)(i?)/.exec(quantity) ?? [];
  return (Number(number) * (binary ? 1024 : 1000) ** ['', 'K', 'M', 'G', 'T'].indexOf(unit.toUpperCase())) / 2 ** 20;
}

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { kind, name, service } = resolveTarget(app);
  const { kubectl, workload, pods, patch, patchContainer, setEnv } = commandsFor(params, app);
  const cache = params.draw.number('cache', 160, 140, 200);

  return {
    id: 'crashing-backend',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /memory|\boom|crash|cache/i,

    breakManifests: (manifests) => manifests.setEnv({ CACHE_MB: String(cache) }),
    async present(context) {
      const [{ CACHE_MB = '0' }, container] = await Promise.all([liveEnvironment(context), liveContainer(context)]);
      return Number(CACHE_MB) >= mebibytes(container?.resources?.limits?.memory);
    },
    // The app lives for about three seconds.
    checks: [steady({ service, app: name }, 7)],
    symptoms: { steady: /failed|dropped out/ },

    hints: [
      {
        text: 'When a Service comes and goes, its endpoints are doing the same. Look at the RESTARTS column.',
        run: `${kubectl} get pods ${pods}`,
      },
      {
        text: 'The container starts, serves for a moment and dies. The current log is too young to say why. Ask how the last run ended, and what it was doing.',
        run: lines(
          `${kubectl} describe pods ${pods} | grep -A 4 -E 'State: +Terminated' || true`,
          `${kubectl} logs ${workload} --previous || true`,
        ),
      },
      {
        text: `Exit code 137 with no error of its own means that the kernel killed it. The app fills a cache of ${cache} MB soon after it starts, and its memory limit is smaller than that.`,
        run: `${kubectl} describe ${workload} | grep -E -A 1 'Limits|CACHE_MB'`,
        shows: new RegExp(`CACHE_MB: +${cache}`),
      },
    ],

    fixes: [
      {
        title: 'Raise the memory limit to fit the cache',
        run: patchContainer({ resources: { limits: { memory: '384Mi' } } }),
        tradeoff:
          'The app keeps its cache. Raise the request too if the node is tight, or the scheduler will not know.',
      },
      {
        title: 'Shrink the cache to fit the limit',
        run: setEnv('CACHE_MB=32'),
        tradeoff: 'It costs no memory, and may cost speed.',
      },
    ],
    shortcuts: [
      {
        title: 'publish addresses that are not ready',
        run: patch(`service/${service}`, { spec: { publishNotReadyAddresses: true } }),
        verdict: 'broken',
        caughtBy: 'steady',
      },
    ],

    lesson: {
      cause: `The app filled a ${cache} MB cache inside a smaller memory limit, and was killed each time.`,
      blindSpot:
        'It was Ready for a few seconds before each death, which is long enough for `rollout status` to succeed and for one request to pass. A restart buys the same few seconds.',
      prevention:
        'Set minReadySeconds so that a rollout outlasts the warm-up, derive the cache size from the limit, and alert on restarts.',
    },
  };
};
