import {
  type Controller,
  commandsFor,
  type FaultMaker,
  isReady,
  lines,
  liveEnvironment,
  livePods,
  liveWorkload,
  resolveTarget,
  unfinished,
} from 'faultdrill';
import { checkPodsAndEndpoints, debug } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { refused } from '../_shared/symptoms.ts';
import { useLoopbackProbe } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const target = resolveTarget(app);
  const { kind, name, port } = target;
  const { kubectl, patch, patchPort, restart } = commandsFor(params, app);
  const config = `${name}-config`;
  const configure = (data: object) => patch(`configmap/${config}`, { data });

  return {
    id: 'ipv6-only-bind',
    hop: 'process',
    culprits: [{ kind: 'ConfigMap', name: config }],
    repairs: [{ kind, name }],
    spoilers: /ipv6|v6only|\bbinds?\b/i,

    prepareManifests(manifests) {
      const data = { BIND_ADDRESS: '0.0.0.0', IPV6_ONLY: 'false', LOG_LEVEL: 'info' };
      manifests.add({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: config, labels: { team: app.team } },
        data,
      });
      manifests.container().envFrom = [{ configMapRef: { name: config } }];
      useLoopbackProbe(manifests);
    },
    breakManifests(manifests) {
      Object.assign(manifests.get('ConfigMap', config).data ?? {}, { BIND_ADDRESS: '::', IPV6_ONLY: 'true' });
    },
    async present(context) {
      const { BIND_ADDRESS = '::', IPV6_ONLY } = await liveEnvironment(context);
      if (BIND_ADDRESS === '::' && IPV6_ONLY === 'true') return true;
      // The setting is mended, but pods read it only as they start.
      const [live, running] = await Promise.all([liveWorkload(context), livePods(context)]);
      if (!live || unfinished(live as Controller)) return false;
      const replies = await context.send(
        running
          .filter(isReady)
          .map((pod) => ({ protocol: 'http', host: pod.status?.podIP ?? '', port, timeoutMs: 500 })),
      );
      return replies.some(({ outcome }) => outcome === 'refused');
    },
    symptoms: refused,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: `Ready endpoints that refuse usually mean a wrong port, but every number here is ${port}. A socket is an address as well as a port. Look at it from inside the pod; -e adds its options.`,
        run: debug(params, target, 'ss -tlne'),
        shows: /v6only:1/,
      },
      {
        text: 'v6only:1 on [::] means the socket takes IPv6 alone, and pods here have only IPv4 addresses. The probe and port-forward both dial localhost, which is ::1 too, so they work. The setting is in a ConfigMap, which a pod reads only as it starts.',
        run: `${kubectl} describe configmap ${config}`,
        shows: /IPV6_ONLY/,
      },
    ],

    fixes: [
      {
        title: 'Bind to both families, and restart the pods',
        run: lines(configure({ IPV6_ONLY: 'false' }), restart()),
        tradeoff: 'It works on IPv4, IPv6 and dual-stack clusters alike.',
      },
      {
        title: 'Bind to IPv4, and restart the pods',
        run: lines(configure({ BIND_ADDRESS: '0.0.0.0', IPV6_ONLY: 'false' }), restart()),
        tradeoff: 'Right for this cluster, and the mirror image of this outage on an IPv6 one.',
      },
    ],

    shortcuts: [
      {
        title: 'mend the ConfigMap, but leave the old pods running',
        run: configure({ IPV6_ONLY: 'false' }),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
      {
        title: 'give targetPort as a number',
        run: patchPort({ targetPort: port }),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],

    lesson: {
      cause:
        'A configuration change made the app bind [::] with IPV6_V6ONLY. Pods and Services on this cluster use IPv4, so every connection was refused.',
      blindSpot:
        'The exec probe and `kubectl port-forward` both dial localhost inside the pod, where ::1 answers. Neither goes the way real traffic does, and every port number agreed.',
      prevention:
        "Use an httpGet or tcpSocket probe, which dials the pod's own address. Bind [::] without IPV6_V6ONLY.",
    },
  };
};
