import { commandsFor, type FaultMaker, liveContainer, resolveTarget } from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { docsAt, podList } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { survivesSlowDatabase } from './slow-database.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patchContainer } = commandsFor(params, app);
  const deep = params.draw.pick('path', ['/status', '/api/orders/1']);
  const probeOf = (path: string) => ({ httpGet: { path, port: 'http' }, periodSeconds: 1 });
  const setPath = (probe: string, path: string) => ({ [probe]: { httpGet: { path } } });

  return {
    id: 'liveness-needs-database',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /liveness/i,

    prepareManifests(manifests) {
      const livenessProbe = { ...probeOf('/healthz'), timeoutSeconds: 2, failureThreshold: 2 };
      Object.assign(manifests.container(), {
        livenessProbe,
        startupProbe: { ...probeOf(deep), timeoutSeconds: 3, failureThreshold: 120 },
      });
    },
    breakManifests: (manifests) => void Object.assign(manifests.container().livenessProbe ?? {}, probeOf(deep)),
    present: async (context) =>
      /^\/(status|api\/orders)/.test((await liveContainer(context))?.livenessProbe?.httpGet?.path ?? ''),
    checks: [survivesSlowDatabase],
    symptom: 'the API went down whenever the database was slow',
    symptoms: { 'slow-database': ['failed while slow'] },

    hints: [
      {
        text: `A slow database should make some requests slow, and no more. See what happened to the ${name} pods the last time.`,
        ...podList(app, params, /RESTARTS/),
      },
      {
        text: 'All the containers were restarted at the same moment, and none had crashed. The events say who stopped them.',
        run: `${kubectl} get events | grep -E 'Unhealthy|Killing' | tail -n 5`,
        shows: /failed liveness probe/,
      },
      {
        text: `The liveness probe asks for ${deep}, which queries the database. A restart cannot make a database faster, so this probe should ask only whether the process answers. The API has /healthz for that.`,
        run: `${kubectl} describe ${workload} | grep -E 'Liveness|Readiness'`,
        shows: new RegExp(deep),
      },
    ],

    fixes: [
      {
        title: 'Let the liveness probe ask only about the process',
        run: patchContainer(setPath('livenessProbe', '/healthz')),
        tradeoff:
          'A process that hangs is still restarted. Requests that need the database fail while it is slow, and no longer.',
      },
      {
        title: 'Probe the port',
        run: patchContainer({ livenessProbe: { httpGet: null, tcpSocket: { port: 'http' } } }),
        tradeoff: 'The kernel accepts a connection even for a process that hangs, so this probe notices less.',
      },
    ],
    shortcuts: [
      workaround('delete the liveness probe', patchContainer({ livenessProbe: null }), 'intact'),
      workaround('allow more failures', patchContainer({ livenessProbe: { failureThreshold: 20 } }), 'cause'),
      stillBroken(
        'move the query to the readiness probe',
        patchContainer({
          ...setPath('livenessProbe', '/healthz'),
          readinessProbe: { httpGet: { path: deep }, failureThreshold: 1 },
        }),
        'slow-database',
      ),
    ],

    lesson: {
      cause: `The liveness probe asked for ${deep}, which needs the database. When the database was slow, the kubelet restarted every API container at once.`,
      blindSpot:
        'The probe passed whenever the database was fast, which it was in every test. More replicas did not help, because all of them depended on the same thing.',
      prevention:
        'Let a liveness probe fail only for what a restart can cure. Be as careful with a readiness probe, which takes every pod out of the Service for a shared problem.',
      docs: docsAt('concepts/configuration/liveness-readiness-startup-probes'),
    },
  };
};
