import { type App, liveContainer, parseImage, quote, type ScenarioParams, type SeededRandom } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { asRevision, podTemplateOf } from './pod-template.ts';
import type { LibraryFault, PortableFault } from './portable.ts';

interface ImageMistake {
  wrong: string;
  /** The reason that the kubelet gives. */
  status: RegExp;
  meaning: string;
  prevention: string;
}

/** The target's main container asks for an image that the node cannot get. */
export function imageFault(
  app: App,
  params: ScenarioParams,
  { wrong, status, meaning, prevention }: ImageMistake,
): LibraryFault {
  const { kind, name, container, healthy, ...pod } = podTemplateOf(app, params);
  return {
    ...pod.inWorkload,
    spoilers: /\btags?\b|\bpull/i,
    breakManifests(manifests) {
      manifests.container().image = wrong;
    },
    present: async (context) => (await liveContainer(context))?.image === wrong,
    symptom: `the containers of ${name} were never created`,
    hints: [
      pod.listPods('STATUS says how far each one has got.', status),
      pod.podEvents(`${meaning} There is no log, because no container has started. Read the pod's events.`, status),
      {
        text: `Container ${container} asks for ${wrong}. The image that was built is ${healthy.image}.`,
        run: `kubectl get nodes -o jsonpath='{range .items[0].status.images[*]}{.names[-1]}{"\\n"}{end}'`,
      },
    ],
    fixes: [
      {
        title: 'Deploy the image that was built',
        run: pod.rolledOut(`${pod.kubectl} set image ${pod.workload} ${container}=${quote(healthy.image)}`),
        tradeoff: 'It is one change. A tag can be moved to another image later, so it does not prove what is running.',
      },
    ],
    lesson: {
      cause: `Container ${container} of ${kind} ${name} asked for the image ${wrong}, where ${healthy.image} was meant.`,
      blindSpot:
        'The API server does not check that an image exists, so `kubectl apply` succeeded. The pods had no log, because the error was only in their status and events.',
      prevention,
      docs: docsAt('concepts/containers/images'),
    },
  };
}

export const fromThePipeline =
  'Let the pipeline write the tag or digest that it pushed, and wait for `kubectl rollout status`.';

const inPod = { level: 'beginner', target: 'workload', layer: 'pod' } satisfies Partial<PortableFault>;

const withTag = (
  id: string,
  tagFor: (right: string, draw: SeededRandom) => string,
  mistake: Omit<ImageMistake, 'wrong'>,
): PortableFault => ({
  ...{ ...inPod, id, topics: ['images', 'workloads'] },
  make(app, params) {
    const { name, tag } = parseImage(healthyManifests(app).container().image);
    const fault = imageFault(app, params, { ...mistake, wrong: `${name}:${tagFor(tag, params.draw)}` });
    return asRevision(app, params, 'Deploy the new build', fault);
  },
});

export const missingImage = withTag(
  'missing-image',
  (right, draw) => `${right}${draw.pick('suffix', ['-rc1', '-dirty', '-hotfix'])}`,
  {
    status: /ErrImageNeverPull/,
    meaning:
      'The node does not have the image. In a drill it pulls nothing, and in production you would see ImagePullBackOff.',
    prevention: fromThePipeline,
  },
);

export const invalidImageName = withTag(
  'invalid-image-name',
  (_right, draw) => `$${draw.pick('variable', ['IMAGE_TAG', 'VERSION', 'GIT_SHA'])}`,
  {
    status: /InvalidImageName/,
    meaning: 'The kubelet cannot read the name of the image.',
    prevention: 'Make the pipeline fail if a variable is not set, or is still in the rendered manifests.',
  },
);

/** The target's main container gets this command, whose program is not in its image. */
export function commandFault(app: App, params: ScenarioParams, command: string[]): LibraryFault {
  const { kind, name, container, healthy, ...pod } = podTemplateOf(app, params);
  const [wrong] = command;
  const right = healthy.command
    ? `It should run ${healthy.command[0]}.`
    : 'Without a `command`, the image starts the right one.';
  return {
    ...pod.inWorkload,
    hop: 'process',
    spoilers: /entrypoint|executable/i,
    breakManifests(manifests) {
      manifests.container().command = command;
    },
    present: async (context) => (await liveContainer(context))?.command?.[0] === wrong,
    symptom: `the program of ${name} never started`,
    hints: [
      pod.listPods('Do their containers stay up?', /Error|CrashLoopBackOff/),
      pod.podEvents(
        'The container fails with an empty log, so its program never ran. In the events, the container runtime says what it tried to execute.',
        /exec: /,
      ),
      pod.showTemplate(`Container ${container} is told to run ${wrong}, which is not in its image. ${right}`),
    ],
    fixes: [
      {
        title: healthy.command ? 'Correct the command' : "Remove the command, so that the image's own runs",
        run: pod.setContainerField(['command'], healthy.command),
        tradeoff: 'The pods are replaced, and the image stays as it is.',
      },
    ],
    lesson: {
      cause: `The command of container ${container} in ${kind} ${name} was ${wrong}, and the image has no such file.`,
      blindSpot: 'Nothing compares a command with the image until a container starts. The log was empty.',
      prevention: 'Keep the path of the program in the image, and pass only `args` in the manifest.',
      docs: docsAt('tasks/inject-data-application/define-command-argument-container'),
    },
  };
}

export const wrongCommand: PortableFault = {
  ...{ ...inPod, id: 'wrong-command', topics: ['containers', 'workloads'] },
  make(app, params) {
    const [program = app.target.name, ...words] = healthyManifests(app).container().command ?? [];
    const wrong = `${params.draw.pick('folder', ['/opt/release/bin', '/srv/current/bin'])}/${program.replace(/.*\//, '')}`;
    return asRevision(
      app,
      params,
      'Start the app from the release folder',
      commandFault(app, params, [wrong, ...words]),
    );
  },
};
