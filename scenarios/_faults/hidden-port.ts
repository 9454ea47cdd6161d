import { commandsFor, type FaultMaker, lines, resolveTarget, sampleProgram, sendsToClosedPort } from 'faultdrill';
import { buildOf } from '../_apps/build.ts';
import { debug, docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';
import { refused } from '../_shared/symptoms.ts';
import { useLoopbackProbe } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const target = resolveTarget(app);
  const { kind, name, service, containerIndex } = target;
  const { workload, patch, patchPort } = commandsFor(params, app);
  const { build, port } = buildOf(params);
  const wrongPort = params.draw.number('claimed port', 666, 600, 999);
  const declareRealPort = patch(workload, [
    { op: 'replace', path: `/spec/template/spec/containers/${containerIndex}/ports/0/containerPort`, value: port },
  ]);
  const hex = port.toString(16).toUpperCase();

  return {
    id: 'hidden-port',
    hop: 'process',
    culprits: [
      { kind: 'Service', name: service },
      { kind, name },
    ],
    spoilers: new RegExp(`hidden|listens|\\b${port}\\b`, 'i'),

    prepareManifests(manifests) {
      manifests.setEnv({ PORT: undefined, BUILD: build });
      useLoopbackProbe(manifests);
      manifests.container().ports = [{ name: 'http', containerPort: port }];
      manifests.targetServicePort().targetPort = port;
    },
    breakManifests(manifests) {
      manifests.container().ports = [{ name: 'http', containerPort: wrongPort }];
      manifests.targetServicePort().targetPort = wrongPort;
    },
    present: sendsToClosedPort,
    symptom: 'ready pods refused connections',
    symptoms: refused,

    hints: [
      {
        text: 'Connections are refused although the app is running. Is its pod Ready, and to which address and port does the Service send traffic?',
        ...podsAndEndpoints(app, params),
      },
      {
        text: `When a ready endpoint refuses connections, nothing is listening on that port. targetPort and containerPort are both ${wrongPort}, but containerPort does not make the process listen there. List the pod's listening sockets. The image has no shell, so use a debug container.`,
        run: debug(params, target, 'ss -tln'),
        shows: new RegExp(`:${port}`),
      },
      {
        text: `The process listens on port ${port}, but the manifests use port ${wrongPort}. You can also see this in /proc/net: state 0A means LISTEN, and ${hex} is ${port} in hexadecimal. A socket on [::] accepts IPv4 connections too, but it is listed in tcp6, not in tcp.`,
        run: params.shared
          ? debug(params, target, 'grep " 0A " /proc/net/tcp /proc/net/tcp6')
          : `faultdrill node -- sh -c 'for pid in $(pgrep -f "${sampleProgram.processPattern('page', 'service')}"); do grep " 0A " /proc/$pid/net/tcp /proc/$pid/net/tcp6; done; true'`,
        shows: new RegExp(`tcp6:.*:${hex}`),
      },
    ],

    fixes: [
      {
        title: 'Set targetPort to the port that the process listens on',
        run: patchPort({ targetPort: port }),
        tradeoff: 'It takes effect immediately, but containerPort is still wrong and will mislead the next reader.',
      },
      {
        title: "Correct containerPort, and set targetPort to that port's name",
        run: lines(declareRealPort, patchPort({ targetPort: 'http' })),
        tradeoff: 'It needs a rollout, but afterwards the manifests match the process.',
      },
    ],

    shortcuts: [stillBroken('correct only containerPort', declareRealPort, 'cluster-ip')],

    lesson: {
      cause: `The Service and the pod template both used port ${wrongPort}, but the process listened on port ${port}.`,
      blindSpot:
        "containerPort does not open a port, and Kubernetes never compares it with the ports that the process listens on. The readiness probe ran inside the container and used the real port, so it passed. Only the pod's list of sockets shows which ports are open.",
      prevention:
        "Set the app's port in the manifest, and have the app log it. Use the same named port in the readiness probe and in the Service.",
      docs: docsAt('tasks/debug/debug-application/debug-running-pod'),
    },
  };
};
