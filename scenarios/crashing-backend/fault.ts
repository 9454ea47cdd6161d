import {
  amountOf,
  commandsFor,
  type FaultMaker,
  lines,
  liveContainer,
  liveEnvironment,
  resolveTarget,
  steady,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { requireRole, unlessIn } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';
import { comesAndGoes } from '../_shared/symptoms.ts';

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
      return Number(CACHE_MB) * 2 ** 20 >= amountOf(container?.resources?.limits?.memory ?? '1Ti');
    },
    // The container runs for about three seconds before it is killed, so the check must last longer than that.
    checks: unlessIn(app, steady({ service, app: name }, 7)),
    symptom: 'the pods kept restarting',
    symptoms: comesAndGoes,

    hints: [
      {
        text: 'When a Service works only some of the time, its pods may be switching between Ready and not Ready. List the pods, and look at the RESTARTS column.',
        run: `${kubectl} get pods ${pods}`,
      },
      {
        text: 'The container starts, serves requests for a few seconds, and is terminated. The current log covers only the time since the last restart. Check how the previous container ended, and read its log.',
        run: lines(
          `${kubectl} describe pods ${pods} | grep -A 4 -E 'State: +Terminated' || true`,
          `${kubectl} logs ${workload} --previous || true`,
        ),
      },
      {
        text: `Exit code 137 means that the process was killed with SIGKILL. Here the kernel killed it for using too much memory (OOMKilled). Soon after it starts, the app fills a cache of ${cache} MB, which is more than its memory limit.`,
        run: `${kubectl} describe ${workload} | grep -E -A 1 'Limits|CACHE_MB'`,
        shows: new RegExp(`CACHE_MB: +${cache}`),
      },
    ],

    fixes: [
      {
        title: 'Raise the memory limit to fit the cache',
        run: patchContainer({ resources: { limits: { memory: '384Mi' } } }),
        tradeoff:
          'The app keeps its whole cache. If the node is short of memory, raise the request too, because the scheduler uses requests, not limits.',
      },
      {
        title: 'Shrink the cache to fit the limit',
        run: setEnv('CACHE_MB=32'),
        tradeoff: 'It needs no extra memory, but the app may be slower.',
      },
    ],
    shortcuts: [
      stillBroken(
        'set publishNotReadyAddresses on the Service',
        patch(`service/${service}`, { spec: { publishNotReadyAddresses: true } }),
        'steady',
      ),
    ],

    lesson: {
      cause: `The app filled a ${cache} MB cache, which was more than its memory limit, so the kernel killed it after every start.`,
      blindSpot:
        'The pod was Ready for a few seconds after each start. That is long enough for `kubectl rollout status` to succeed and for one test request to pass. A manual restart gives only the same few seconds.',
      prevention:
        "Set minReadySeconds to more than the app's warm-up time, so that a rollout does not succeed too early. Calculate the cache size from the memory limit, and alert on container restarts.",
      docs: docsAt('concepts/configuration/manage-resources-containers'),
    },
  };
};
