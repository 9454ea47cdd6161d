import type { Fault, Shortcut } from 'faultdrill';
import { type App, type HealthProbe, liveContainer, requires, type ScenarioParams } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { asRevision, podTemplateOf } from './pod-template.ts';
import type { LibraryFault, PortableFault } from './portable.ts';
import { otherPort } from './typo.ts';

const probesPage = docsAt('tasks/configure-pod-container/configure-liveness-readiness-startup-probes');
const portOf = (probe?: HealthProbe) => (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port;

/** The healthy probe, sent to another port. */
function atPort(probe: HealthProbe | undefined, port: number): HealthProbe {
  const { exec: _exec, httpGet, tcpSocket: _tcp, grpc, ...timing } = probe ?? {};
  if (httpGet) return { ...timing, httpGet: { ...httpGet, port } };
  return { ...timing, ...(grpc ? { grpc: { ...grpc, port } } : { tcpSocket: { port } }) };
}

const probeFault = {
  topics: ['probes', 'workloads'],
  target: 'workload',
  layer: 'pod',
} satisfies Partial<PortableFault>;

interface Mistake extends Pick<Fault, 'present'> {
  probe: HealthProbe;
  /** What the kubelet reports. */
  shows: RegExp;
  /** Completes the sentence "The readiness probe …". */
  what: string;
}

/** The target's main container gets a readiness probe that fails. */
export function readinessFault(
  app: App,
  params: ScenarioParams,
  { probe, present, shows, what }: Mistake,
): LibraryFault {
  const { kind, name, container, service, healthy, ...pod } = podTemplateOf(app, params);
  const deleteIt: Shortcut = workaround('delete the probe', pod.setContainerField(['readinessProbe']), 'intact');
  return {
    ...pod.inWorkload,
    spoilers: /readiness|\bprobe\b/i,
    breakManifests(manifests) {
      manifests.container().readinessProbe = probe;
    },
    present,
    symptom: `the pods of ${name} ran, but were not Ready`,
    hints: [
      pod.listPods('Running and Ready are different things. Compare the STATUS and READY columns.', /Running/),
      pod.podEvents(
        `Running is not the same as Ready, and Service ${service} sends traffic only to Ready pods. The kubelet decides whether a pod is Ready, and the pod's events say why it is not.`,
        shows,
      ),
      pod.showTemplate(`The app itself works. The readiness probe of container ${container} ${what}.`),
    ],
    fixes: [
      {
        title: 'Make the readiness probe ask the app',
        run: pod.setContainerField(['readinessProbe'], healthy.readinessProbe ?? { tcpSocket: { port: pod.port } }),
        tradeoff: 'The pods are replaced, and get traffic only while the app answers.',
      },
    ],
    shortcuts: healthy.readinessProbe ? [deleteIt] : [],
    lesson: {
      cause: `The readiness probe of container ${container} in ${kind} ${name} ${what}. So no pod became Ready, and the Service had no ready endpoints.`,
      blindSpot:
        "The STATUS column showed Running, no container restarted, and the app logged no errors. The problem showed only in the READY column and in the pods' events.",
      prevention: 'Wait for `kubectl rollout status` in the pipeline, and refer to a port by its name.',
      docs: probesPage,
    },
  };
}

export const readinessPort: PortableFault = {
  ...probeFault,
  id: 'readiness-port',
  level: 'beginner',
  make(app, params) {
    const { port, template, healthy } = podTemplateOf(app, params);
    const wrong = otherPort(port, template, params.draw);
    const fault = readinessFault(app, params, {
      probe: atPort(healthy.readinessProbe, wrong),
      present: async (context) => portOf((await liveContainer(context))?.readinessProbe) === wrong,
      shows: /Readiness probe failed/,
      what: `asked port ${wrong}, and the app listens on port ${port}`,
    });
    return asRevision(app, params, 'Tune the health checks', fault);
  },
};

export const readinessPath: PortableFault = {
  ...probeFault,
  id: 'readiness-path',
  level: 'beginner',
  make(app, params) {
    const { readinessProbe } = podTemplateOf(app, params).healthy;
    requires(readinessProbe?.httpGet, 'a readiness probe that uses HTTP');
    const { path: right = '/' } = readinessProbe.httpGet;
    const path = `${params.draw.pick('prefix', ['/internal', '/management', '/ops'])}/${right.replace(/^\//, '') || 'health'}`;
    const fault = readinessFault(app, params, {
      probe: { ...readinessProbe, httpGet: { ...readinessProbe.httpGet, path } },
      present: async (context) => (await liveContainer(context))?.readinessProbe?.httpGet?.path === path,
      shows: /statuscode: [45]\d\d/,
      what: `asked for ${path}, and the app answers at ${right}`,
    });
    return asRevision(app, params, 'Tune the health checks', fault);
  },
};

export const startupProbe: PortableFault = {
  ...probeFault,
  id: 'startup-probe',
  level: 'intermediate',
  make(app, params) {
    const { kind, name, container, port, template, healthy, ...pod } = podTemplateOf(app, params);
    const wrong = otherPort(port, template, params.draw);
    const right = healthy.startupProbe ?? { tcpSocket: { port }, periodSeconds: 2, failureThreshold: 150 };
    return asRevision(app, params, 'Detect a hung start', {
      ...pod.inWorkload,
      breakManifests(manifests) {
        manifests.container().startupProbe = { tcpSocket: { port: wrong }, periodSeconds: 2, failureThreshold: 2 };
      },
      present: async (context) => portOf((await liveContainer(context))?.startupProbe) === wrong,
      symptom: `the containers of ${name} were stopped again and again`,
      hints: [
        pod.listPods('Watch the RESTARTS column for a while.'),
        pod.podEvents(
          'The app does not end by itself. Something stops it, and the events of its pod say what.',
          /failed startup probe/,
        ),
        pod.showTemplate(
          `The startup probe of container ${container} asks port ${wrong}, and the app listens on port ${port}. The kubelet restarts a container whose startup probe fails.`,
        ),
      ],
      fixes: [
        {
          title: 'Make the startup probe ask the app, and give it time',
          run: pod.setContainerField(['startupProbe'], right),
          tradeoff: 'A container that really hangs while it starts is still restarted.',
        },
      ],
      lesson: {
        cause: `The startup probe of container ${container} in ${kind} ${name} asked port ${wrong} instead of ${port}, so the kubelet stopped each container after a few seconds.`,
        blindSpot: "The app's log showed a normal start every time. Only the pod's events said who stopped it.",
        prevention: 'Let all probes refer to the port by its name, and alert on restarts.',
        docs: probesPage,
      },
    });
  },
};
