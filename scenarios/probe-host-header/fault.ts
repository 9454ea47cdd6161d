import {
  commandsFor,
  type FaultMaker,
  guard,
  lines,
  liveContainer,
  liveEnvironment,
  quote,
  readyEndpoints,
  resolveTarget,
} from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { docsAt, logsOf, podWarnings } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, port } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patch, patchContainer, setEnv } = commandsFor(params, app);
  const allowed = `api,${params.draw.pick('site', ['shop', 'books', 'www'])}.example.com`;
  const httpHeaders = [{ name: 'Host', value: 'api' }];
  const podAddress = { name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } };

  return {
    id: 'probe-host-header',
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /Host header|ALLOWED_HOSTS/i,

    prepareManifests(manifests) {
      useRecreate(manifests);
      manifests.setEnv({ ALLOWED_HOSTS: allowed });
      Object.assign(manifests.container().readinessProbe?.httpGet ?? {}, { httpHeaders });
    },
    breakManifests: (manifests) => void delete manifests.container().readinessProbe?.httpGet?.httpHeaders,
    async present(context) {
      const probe = (await liveContainer(context))?.readinessProbe?.httpGet;
      return (
        probe !== undefined && !probe.httpHeaders?.length && (await liveEnvironment(context)).ALLOWED_HOSTS === allowed
      );
    },
    checks: [
      guard('strangers', 'A request for another site is still refused', async (context) => {
        const [{ address = '' } = {}] = await readyEndpoints(context, name, { name: 'http', port });
        const [reply] = await context.send([
          { protocol: 'http', host: address, port, path: '/healthz', headers: { host: 'other.example.org' } },
        ]);
        return reply?.status !== 400 && 'The API now answers a request for any site.';
      }),
    ],
    symptom: 'the pods ran, and never became ready',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pods run and do not restart, but are not ready. Their events say what answer the probe gets.`,
        ...podWarnings(app, params, /statuscode: 400/),
      },
      {
        text: "An answer of 400 means that the app is up, and does not like the kubelet's request. Its log says what it objects to.",
        ...logsOf(params, name, /invalid Host header/),
      },
      {
        text: "The kubelet calls the pod by its IP address, so that is the Host header of the probe. The API now accepts only the names in ALLOWED_HOSTS, and a pod's address cannot be known ahead.",
        run: `${kubectl} describe ${workload} | grep -E 'ALLOWED_HOSTS|Readiness'`,
        shows: /ALLOWED_HOSTS/,
      },
    ],

    fixes: [
      {
        title: 'Let the probe send an allowed name',
        run: patchContainer({ readinessProbe: { httpGet: { httpHeaders } } }),
        tradeoff: 'It is `httpHeaders` that does this. The field `host` would send the probe to another address.',
      },
      {
        title: "Allow the pod's own address",
        run: lines(
          patch(workload, [{ op: 'add', path: '/spec/template/spec/containers/0/env/0', value: podAddress }]),
          setEnv(quote(`ALLOWED_HOSTS=${allowed},$(POD_IP)`)),
        ),
        tradeoff:
          'It also lets in other callers that use the address, such as a metrics scraper. POD_IP must come first in the list of variables.',
      },
    ],
    shortcuts: [
      workaround('allow every name', setEnv("'ALLOWED_HOSTS=*'"), 'strangers'),
      workaround(
        'delete the probe',
        lines(patchContainer({ readinessProbe: null }), `${kubectl} rollout status ${workload}`, 'sleep 3'),
        'intact',
      ),
    ],

    lesson: {
      cause:
        "The API accepted only the names in ALLOWED_HOSTS, and the kubelet's probe had the pod's IP address as its Host header.",
      blindSpot:
        'Every real client used an allowed name, and so did every test. Only Kubernetes itself calls a pod by its address.',
      prevention:
        "Leave the health path out of the app's check of names, or give each probe its header. Try a security change on a cluster before production.",
      docs: docsAt('tasks/configure-pod-container/configure-liveness-readiness-startup-probes'),
    },
  };
};
