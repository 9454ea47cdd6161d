import { commandsFor, type FaultMaker, liveEnvironment, resolveTarget, sampleProgram } from 'faultdrill';
import { debug, docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';
import { refused } from '../_shared/symptoms.ts';
import { useLoopbackProbe } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const target = resolveTarget(app);
  const { kind, name, port } = target;
  const { patchContainer, setEnv } = commandsFor(params, app);

  return {
    id: 'loopback-bind',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /loopback|\bbinds?\b|127\.0/i,

    prepareManifests(manifests) {
      useLoopbackProbe(manifests);
      delete manifests.container().ports;
      manifests.targetServicePort().targetPort = port;
    },
    breakManifests: (manifests) => manifests.setEnv({ BIND_ADDRESS: '127.0.0.1' }),
    present: async (context) => /^(127\.|localhost$|::1$)/.test((await liveEnvironment(context)).BIND_ADDRESS ?? ''),
    symptom: 'ready pods refused connections',
    symptoms: refused,

    hints: [
      {
        text: 'The pods pass their readiness probe, and still refuse connections. Does the Service list them as endpoints? If it does, the traffic reaches the pod, and is refused there.',
        ...podsAndEndpoints(app, params),
      },
      {
        text: "When ready endpoints refuse connections, nothing is listening at that address and port. The container declares no containerPort, but that is not the problem: declaring a port does not open it. List the pod's listening sockets.",
        run: debug(params, target, 'ss -tln'),
        shows: new RegExp(`127.0.0.1:${port}`),
      },
      {
        text: "The port is correct, but the app listens on 127.0.0.1, which can be reached only from inside the pod. Traffic from a Service arrives at the pod's IP address. The environment variable BIND_ADDRESS sets the address that the app listens on.",
      },
    ],

    fixes: [
      {
        title: 'Listen on all IPv4 addresses',
        run: setEnv('BIND_ADDRESS=0.0.0.0'),
        tradeoff: 'This is the usual fix, and `kubectl port-forward` still works.',
      },
      {
        title: "Listen on the pod's IP address, and use an httpGet readiness probe",
        run: patchContainer({
          env: [{ name: 'BIND_ADDRESS', value: null, valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
          readinessProbe: { exec: null, httpGet: { path: sampleProgram.healthPath, port } },
        }),
        tradeoff:
          'The probe then uses the same address as real traffic. But `kubectl port-forward` stops working, because it connects to localhost.',
      },
    ],
    shortcuts: [
      stillBroken(
        'add a containerPort',
        patchContainer({ ports: [{ name: 'http', containerPort: port }] }),
        'cluster-ip',
      ),
    ],

    lesson: {
      cause: 'The app listened on 127.0.0.1, which cannot be reached from outside its pod.',
      blindSpot:
        'The exec readiness probe and `kubectl port-forward` both connect to localhost inside the pod, so both worked.',
      prevention:
        "Use an httpGet or tcpSocket probe. It connects to the pod's IP address, so these pods would never have become Ready.",
      docs: docsAt('tasks/debug/debug-application/debug-service'),
    },
  };
};
