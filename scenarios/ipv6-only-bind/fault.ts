import {
  type Controller,
  commandsFor,
  type FaultMaker,
  lines,
  liveEnvironment,
  liveWorkload,
  resolveTarget,
  unfinished,
} from 'faultdrill';
import { debug, docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { configNameOf, useConfigMap } from '../_shared/objects/settings.ts';
import { requireRole } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { refused } from '../_shared/symptoms.ts';
import { askReadyPods, useLoopbackProbe } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const target = resolveTarget(app);
  const { kind, name, port } = target;
  const { kubectl, patch, patchContainer, patchPort, restart } = commandsFor(params, app);
  const config = configNameOf(app);
  const configure = (data: object) => patch(`configmap/${config}`, { data });

  return {
    id: 'ipv6-only-bind',
    hop: 'process',
    culprits: [{ kind: 'ConfigMap', name: config }],
    repairs: [{ kind, name }],
    spoilers: /ipv6|v6only|\bbinds?\b/i,

    prepareManifests(manifests) {
      useConfigMap(manifests, app);
      useLoopbackProbe(manifests);
    },
    breakManifests(manifests) {
      Object.assign(manifests.get('ConfigMap', config).data ?? {}, { IPV6_ONLY: 'true' });
    },
    async present(context) {
      const { BIND_ADDRESS = '::', IPV6_ONLY } = await liveEnvironment(context);
      if (BIND_ADDRESS === '::' && IPV6_ONLY === 'true') return true;
      // The setting is fixed, but a container reads it only when it starts, so check the running pods too.
      const live = await liveWorkload(context);
      if (!live || unfinished(live as Controller)) return false;
      return (await askReadyPods(context, { timeoutMs: 500 })).some(({ outcome }) => outcome === 'refused');
    },
    symptom: 'ready pods refused connections',
    symptoms: refused,

    hints: [
      {
        text: `The ${name} pods refuse calls from other pods, although they are Ready. Check first whether the Service lists them, and whether its port is the one that the app is told to use.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: `When ready endpoints refuse connections, the port is usually wrong. But here the Service and the app both use port ${port}. A socket listens on an address as well as a port, so list the sockets inside the pod. The -e flag of ss shows their options.`,
        run: debug(params, target, 'ss -tlne'),
        shows: /v6only:1/,
      },
      {
        text: 'v6only:1 on [::] means that the socket accepts only IPv6 connections, but pods in this cluster have only IPv4 addresses. The readiness probe and port-forward work because they connect to localhost, which includes the IPv6 address ::1. The setting is an environment variable from a ConfigMap, so a container reads it only when it starts.',
        run: `${kubectl} describe configmap ${config}`,
        shows: /IPV6_ONLY/,
      },
    ],

    fixes: [
      {
        title: 'Listen on both IPv4 and IPv6, and restart the pods',
        run: lines(configure({ IPV6_ONLY: 'false' }), restart()),
        tradeoff: 'It works on IPv4, IPv6 and dual-stack clusters.',
      },
      {
        title: 'Listen on IPv4 only, and restart the pods',
        run: lines(configure({ BIND_ADDRESS: '0.0.0.0', IPV6_ONLY: 'false' }), restart()),
        tradeoff: 'It works on this cluster, but it would cause the same outage on an IPv6-only cluster.',
      },
    ],

    shortcuts: [
      workaround('stop reading the ConfigMap', patchContainer({ envFrom: null }), 'intact'),
      stillBroken('fix the ConfigMap, but do not restart the pods', configure({ IPV6_ONLY: 'false' }), 'cluster-ip'),
      stillBroken('set targetPort to a number', patchPort({ targetPort: port }), 'cluster-ip'),
    ],

    lesson: {
      cause:
        'A configuration change made the app listen on [::] with the socket option IPV6_V6ONLY. Pods and Services in this cluster use IPv4, so every connection from another pod was refused.',
      blindSpot:
        "The exec readiness probe and `kubectl port-forward` both connect to localhost inside the pod, where the app answered on ::1. Neither uses the pod's IP address, as real traffic does. All the port numbers were correct.",
      prevention:
        "Use an httpGet or tcpSocket probe, which connects to the pod's IP address. Listen on [::] without IPV6_V6ONLY.",
      docs: docsAt('concepts/services-networking/dual-stack'),
    },
  };
};
