import { commandsFor, type FaultMaker, requires } from 'faultdrill';
import { commandFault } from '../_faults/images.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kubectl, workload, patchContainer } = commandsFor(params, app);
  const { command, args = [], image } = healthyManifests(app).container();
  const [first] = args;
  requires(first, 'a target whose container has `args`');
  const entrypoint = command ?? [image === params.images.app ? '/nodejs/bin/node' : 'node', '/app/main.mjs'];
  const base = commandFault(app, params, args);

  return {
    ...base,
    id: 'wrong-command',
    breakManifests(manifests) {
      const container = manifests.container();
      container.command = args;
      delete container.args;
    },

    hints: [
      base.hints[0],
      base.hints[1],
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
      stillBroken('keep the container up with sleep', patchContainer({ command: ['sleep', 'infinity'] }), 'endpoints'),
    ],

    lesson: {
      ...base.lesson,
      cause: `The container's \`command\` held only its arguments. That field replaces the image's entrypoint, so the runtime looked for an executable called "${first}".`,
      blindSpot:
        'The manifest was valid, and the log was empty because no process ever started. Docker Compose uses the word `command` for what Kubernetes calls `args`.',
    },
  };
};
