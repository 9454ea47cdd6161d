import { commandsFor, type FaultMaker, lines, liveContainer, requires, resolveTarget } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, pods, patchContainer } = commandsFor(params, app);
  const { command, args = [], image } = healthyManifests(app).container();
  const [first] = args;
  requires(first, 'a target whose container has `args`');
  const entrypoint = command ?? [image === params.images.app ? '/nodejs/bin/node' : 'node', '/app/main.mjs'];

  return {
    id: 'wrong-command',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /entrypoint|executable/i,

    breakManifests(manifests) {
      const container = manifests.container();
      container.command = args;
      delete container.args;
    },
    present: async (context) => (await liveContainer(context))?.command?.[0] === first,
    symptom: 'the containers could not be started',
    symptoms: noEndpoints,

    hints: [
      {
        text: 'One part of the app has containers that never run. Find it, and notice that its log is empty.',
        run: lines(`${kubectl} get pods`, `${kubectl} logs ${pods} || true`),
        shows: /RunContainerError|StartError|CrashLoopBackOff/,
      },
      {
        text: 'An empty log and the exit code 128 mean that the program never ran. The container runtime says what it tried to execute.',
        run: `${kubectl} describe pods ${pods} | grep -E 'Message|Exit Code|Warning'`,
        shows: /exec: /,
      },
      {
        text: `The runtime tries to run "${first}" as a program, but that is an argument. In Kubernetes, \`command\` replaces the image's entrypoint, and \`args\` is what Docker Compose calls the command. The program here is \`${entrypoint.join(' ')}\`.`,
        run: `${kubectl} describe ${workload} | grep -A 3 -E 'Command|Args'`,
        shows: /Command:/,
      },
    ],

    fixes: [
      {
        title: command
          ? 'Name the program in command, and move the rest to args'
          : 'Move the words from command to args',
        run: patchContainer({ command: command ?? null, args }),
        tradeoff: command
          ? 'The program and its arguments can then be changed apart.'
          : "The image's entrypoint stays in charge, so a later image can change it.",
      },
      {
        title: 'Write the whole command line in command',
        run: patchContainer({ command: [...entrypoint, ...args] }),
        tradeoff: 'It is explicit, but it must be changed whenever the program moves in the image.',
      },
    ],
    shortcuts: [
      {
        title: 'keep the container up with sleep',
        run: patchContainer({ command: ['sleep', 'infinity'] }),
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
    ],

    lesson: {
      cause: `The container's \`command\` held only its arguments. That field replaces the image's entrypoint, so the runtime looked for an executable called "${first}".`,
      blindSpot:
        'The manifest was valid, and the log was empty because no process ever started. Docker Compose uses the word `command` for what Kubernetes calls `args`.',
      prevention:
        'Use `args` unless you mean to replace the entrypoint, and start each changed manifest once before it reaches production.',
      docs: docsAt('tasks/inject-data-application/define-command-argument-container'),
    },
  };
};
