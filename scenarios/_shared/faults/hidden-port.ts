import { commandsFor, type FaultMaker, lines, resolveTarget, sampleProgram, sendsToClosedPort } from 'faultdrill';
import { buildOf } from '../../_apps/build.ts';
import { checkPodsAndEndpoints, debug } from '../hints.ts';
import { requireRole } from '../requirements.ts';
import { refused } from '../symptoms.ts';
import { useLoopbackProbe } from '../workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const target = resolveTarget(app);
  const { kind, name, service, containerIndex } = target;
  const { workload, patch, patchPort } = commandsFor(params, app);
  const { build, port } = buildOf(params);
  const claimed = params.draw.number('claimed port', 666, 600, 999);
  const declare = patch(workload, [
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
      manifests.servicePort().targetPort = port;
    },
    breakManifests(manifests) {
      manifests.container().ports = [{ name: 'http', containerPort: claimed }];
      manifests.servicePort().targetPort = claimed;
    },
    present: sendsToClosedPort,
    symptoms: refused,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: `A ready endpoint that refuses means nothing listens on that port. targetPort and containerPort agree on ${claimed}, but containerPort is only a claim: it opens nothing. Ask the pod's own network. The image has no shell, so bring one in a debug container.`,
        run: debug(params, target, 'ss -tln'),
        shows: new RegExp(`:${port}`),
      },
      {
        text: `The process listens on ${port}, and the manifests were written for another port. procfs tells the same: state 0A is LISTEN, and ${hex} is ${port} in hexadecimal. A listener on [::] serves IPv4 too, but is listed in tcp6 and not in tcp.`,
        run: params.shared
          ? debug(params, target, 'grep " 0A " /proc/net/tcp /proc/net/tcp6')
          : `faultdrill node -- sh -c 'for pid in $(pgrep -f "${sampleProgram.processPattern('page', 'service')}"); do grep " 0A " /proc/$pid/net/tcp /proc/$pid/net/tcp6; done; true'`,
        shows: new RegExp(`tcp6:.*:${hex}`),
      },
    ],

    fixes: [
      {
        title: 'Send the Service to the port that the process really uses',
        run: patchPort({ targetPort: port }),
        tradeoff: 'It takes effect at once, but containerPort goes on misleading the next reader.',
      },
      {
        title: 'Declare the real port, and send the Service to its name',
        run: lines(declare, patchPort({ targetPort: 'http' })),
        tradeoff: 'It costs a rollout, and leaves manifests that tell the truth.',
      },
    ],

    shortcuts: [{ title: 'correct only containerPort', run: declare, verdict: 'broken', caughtBy: 'cluster-ip' }],

    lesson: {
      cause: `The Service and the pod template agreed on port ${claimed}, but the process listened on ${port}.`,
      blindSpot:
        "containerPort is documentation, and nothing compares it with the process. The readiness probe ran inside the container and knew the real port. Only the pod's socket table says what is open.",
      prevention:
        'Have the app log its port, pass the port in from the manifest, and point the readiness probe at the same named port as the Service.',
    },
  };
};
