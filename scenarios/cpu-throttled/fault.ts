import {
  amountOf,
  commandsFor,
  type FaultMaker,
  fail,
  lines,
  liveContainer,
  outcomeOf,
  pass,
  resolveTarget,
  succeeded,
  toNodePort,
  type Verifier,
} from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { editConfigMap } from '../_apps/bookshop/nginx.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patchContainer, restart } = commandsFor(params, app);
  const tooLow = `${params.draw.number('limit', 50, 45, 50)}m`;
  const statistics =
    'cat /sys/fs/cgroup/cpu.stat /sys/fs/cgroup/cpu/cpu.stat 2>/dev/null | grep -E "periods|throttled"';

  const searches: Verifier = {
    id: 'search',
    title: 'Eight customers can search at once',
    kind: 'traffic',
    async observe(context) {
      const request = await toNodePort(context, '/api/search');
      const replies = await context.send(Array.from({ length: 8 }, () => request));
      const failed = replies.filter((reply) => !succeeded(reply) || reply.by?.app !== name);
      return failed[0]
        ? fail(`${failed.length} of 8 searches failed: ${outcomeOf(failed[0])}.`, outcomeOf(failed[0]))
        : pass('All 8 were answered in time.');
    },
  };

  return {
    id: 'cpu-throttled',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /\bcpu\b|throttl/i,

    prepareManifests: (manifests) => void Object.assign(manifests.container().resources?.limits ?? {}, { cpu: '1' }),
    breakManifests: (manifests) => void Object.assign(manifests.container().resources?.limits ?? {}, { cpu: tooLow }),
    async present(context) {
      const limit = amountOf((await liveContainer(context))?.resources?.limits?.cpu ?? 0);
      return limit > 0 && limit <= amountOf(tooLow);
    },
    checks: [searches],
    symptom: 'searches timed out',
    symptoms: { search: ['timed out'] },

    hints: [
      {
        text: 'A search needs no other system, only the processor. Time one, and compare that with the 60 ms that it takes on a laptop.',
        run: `${kubectl} exec deployment/web -- curl --silent --max-time 60 --write-out '%{time_total} s\\n' http://api/api/search`,
        shows: /"ms"/,
      },
      {
        text: "The process is slow although the node has time to spare, so something holds it back. The kernel counts that for each container's cgroup.",
        run: `${kubectl} exec ${workload} -- sh -c '${statistics}'`,
        shows: /nr_throttled [1-9]/,
      },
      {
        text: `The container is throttled in most periods. A CPU limit of ${tooLow} lets it run for about 5 ms in every 100 ms, however idle the node is. Unlike a memory limit, it kills nothing and leaves no event.`,
        run: `${kubectl} describe ${workload} | grep -A 2 Limits`,
        shows: new RegExp(tooLow),
      },
    ],

    fixes: [
      {
        title: 'Raise the CPU limit, and request what the API really uses',
        run: patchContainer({ resources: { requests: { cpu: '100m' }, limits: { cpu: '1' } } }),
        tradeoff: 'The API has one thread, so it cannot use much more than this limit.',
      },
      {
        title: 'Remove the CPU limit, and keep the request',
        run: patchContainer({ resources: { limits: { cpu: null } } }),
        tradeoff:
          'The API may use idle time, and the requests of other pods still protect them. Its speed now depends on how busy the node is.',
      },
    ],
    shortcuts: [
      stillBroken(
        'let nginx wait longer',
        lines(editConfigMap(params, 'web-nginx', 's/proxy_read_timeout 10s/proxy_read_timeout 120s/'), restart('web')),
        'search',
      ),
    ],

    lesson: {
      cause: `The API had a CPU limit of ${tooLow}. A search needs 60 ms of CPU time, so the kernel spread each one over more than a second.`,
      blindSpot: 'The probes needed almost no CPU, and passed. Graphs showed low use, because the limit kept it low.',
      prevention:
        'Do not set a CPU limit from average use. Alert on the share of throttled periods, and measure latency after a change to resources.',
      docs: docsAt('concepts/configuration/manage-resources-containers'),
    },
  };
};
