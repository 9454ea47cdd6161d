import { commandsFor, type FaultMaker, liveEnvironment, resolveTarget, sampleProgram } from 'faultdrill';
import { checkPodsAndEndpoints, debug } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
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
      manifests.servicePort().targetPort = port;
    },
    breakManifests: (manifests) => manifests.setEnv({ BIND_ADDRESS: '127.0.0.1' }),
    present: async (context) => /^(127\.|localhost$|::1$)/.test((await liveEnvironment(context)).BIND_ADDRESS ?? ''),
    symptoms: refused,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'Ready endpoints that refuse mean nothing listens at that address and port. The container declares no port, but declaring one opens nothing. See what is really open.',
        run: debug(params, target, 'ss -tln'),
        shows: new RegExp(`127.0.0.1:${port}`),
      },
      {
        text: "The port is right, and the address is 127.0.0.1, which only the pod itself can reach. Traffic from a Service arrives at the pod's own address. The setting is BIND_ADDRESS.",
      },
    ],

    fixes: [
      {
        title: 'Listen on every address',
        run: setEnv('BIND_ADDRESS=0.0.0.0'),
        tradeoff: 'The usual choice. Port-forward goes on working.',
      },
      {
        title: "Listen on the pod's own address, and probe it there",
        run: patchContainer({
          env: [{ name: 'BIND_ADDRESS', value: null, valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
          readinessProbe: { exec: null, httpGet: { path: sampleProgram.healthPath, port } },
        }),
        tradeoff: 'The probe then goes the way traffic does, but port-forward, which dials localhost, stops working.',
      },
    ],
    shortcuts: [
      {
        title: 'declare the port',
        run: patchContainer({ ports: [{ name: 'http', containerPort: port }] }),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],

    lesson: {
      cause: 'The app listened on 127.0.0.1, which nothing outside its pod can reach.',
      blindSpot: 'The exec probe and `kubectl port-forward` both dial localhost from inside the pod, so both worked.',
      prevention: "Use an httpGet or tcpSocket probe: it dials the pod's address, and would have failed the rollout.",
    },
  };
};
