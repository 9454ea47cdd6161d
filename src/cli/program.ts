import { Command, InvalidArgumentError, Option } from 'commander';
import { supplyNames } from '../cluster/supply.ts';
import { type Context, contextOf } from './context.ts';

/** A command gets its options through the context, and its arguments after it. It may return an exit status. */
type Run = (context: Context, ...args: never[]) => Promise<number | undefined> | Promise<void>;

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

function share(text: string): number {
  if (/^[\d.]+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.25.');
}

const seed = (usual: string) =>
  new Option('--seed <N>', `0 is the textbook case; the default is ${usual}`).argParser(wholeNumber(0, 2 ** 32 - 1));

const faults = () =>
  new Option('--faults <N>', 'how many faults a mystery has, from 1 to 6 (default: 2)').argParser(wholeNumber(1, 6));
const format = (...formats: string[]) => new Option('--format <name>', 'the default is text').choices(formats);
const output = () => new Option('-o, --output <file>', 'write it to a file');

function withSharedOptions(command: Command): Command {
  return command
    .optionsGroup('Options of every command:')
    .option('--drill <name>', 'one of several drills, each on its own cluster')
    .addOption(new Option('--supply <name>', 'where the engine and images come from').choices(supplyNames))
    .option(
      '--scenarios <dir>',
      'also load your own scenarios from this folder; may be repeated',
      (dir, dirs?: string[]) => [...(dirs ?? []), dir],
    )
    .option('--json', 'print one JSON value; progress goes to standard error')
    .option('-y, --yes', 'answer yes to any question')
    .option('--verbose', 'show the stack of an error')
    .optionsGroup('Options:');
}

export function buildProgram(): Command {
  const program = withSharedOptions(new Command('faultdrill'))
    .description('Break-and-fix drills on a real Kubernetes cluster. Begin with `faultdrill play`.')
    .enablePositionalOptions()
    .showHelpAfterError('See `faultdrill --help`.')
    .exitOverride();

  /** Each command's module is loaded only when it runs, because some of their imports are slow. */
  const add = (usage: string, description: string, load: () => Promise<{ run: Run }>) =>
    withSharedOptions(program.command(usage).description(description)).action(async (...args: unknown[]) => {
      const context = contextOf((args.at(-1) as Command).optsWithGlobals());
      process.exitCode = (await (await load()).run(context, ...(args.slice(0, -2) as never[]))) ?? 0;
    });
  const passThrough = (command: Command) => command.passThroughOptions().allowUnknownOption().helpOption(false);

  program.commandsGroup('Play:');
  add('play [scenario]', 'pick a drill, start it and open a shell on it', () => import('./commands/play.ts'))
    .addOption(seed('random'))
    .addOption(faults());
  add('start <scenario>', 'start a drill, and return once its outage is confirmed', () => import('./commands/start.ts'))
    .addOption(seed('random'))
    .addOption(faults());
  add('list', 'list the scenarios', () => import('./commands/list.ts'));
  add('status', 'show which drill is running, and how to reach it', () => import('./commands/status.ts'));
  add('brief', 'show the briefing again', () => import('./commands/brief.ts'));
  add('hint', 'take the next hint', () => import('./commands/hint.ts'));
  add('verify', 'send real traffic and judge the fix', () => import('./commands/verify.ts')).option(
    '--watch',
    'go on until it is solved',
  );
  add('solve', 'show and apply the answer', () => import('./commands/solve.ts'));
  add('reset', 'undo everything, and break it afresh', () => import('./commands/reset.ts'));
  add('stop', 'end the drill and keep the cluster', () => import('./commands/stop.ts'));

  program.commandsGroup('Learn:');
  add('debrief [id]', 'what you did in the last drill, and its lesson', () => import('./commands/debrief.ts'))
    .addOption(format('text', 'md', 'html', 'json'))
    .addOption(output());
  add('progress', 'what you have solved, and what is next', () => import('./commands/progress.ts'))
    .addOption(format('text', 'md', 'csv', 'json'))
    .addOption(output());

  program.commandsGroup('Reach the cluster:');
  passThrough(add('kubectl [args...]', "run kubectl on the drill's cluster", () => import('./commands/kubectl.ts')));
  passThrough(add('node [args...]', 'run a command, or a shell, on the node', () => import('./commands/node.ts')));
  add('shell', 'open a shell on the drill', () => import('./commands/shell.ts'));
  add('env', 'print exports for your own shell: eval "$(faultdrill env)"', () => import('./commands/env.ts'));

  program.commandsGroup('This machine:');
  add('doctor', 'say what is missing, and how to mend it', () => import('./commands/doctor.ts'));
  add('setup', 'prepare tools, images and the cluster ahead of time', () => import('./commands/setup.ts'));
  add('down', 'remove all that faultdrill started', () => import('./commands/down.ts')).option(
    '--purge',
    'also remove built images and downloaded tools',
  );

  program.commandsGroup('Write scenarios:');
  add('new <id>', 'write a working scenario into the current folder', () => import('./commands/new.ts'));
  add('prove [scenario...]', 'play every fix and shortcut on a real cluster', () => import('./commands/prove.ts'))
    .addOption(seed('0'))
    .option('--share <fraction>', 'play only this share of the other fixes and shortcuts, chosen by the seed', share)
    .addOption(faults())
    .option(
      '--sample <N>',
      'how many mysteries to play, on seeds counting up from --seed (default: 6)',
      wholeNumber(1, 1000),
    )
    .option('--jobs <N>', 'use this many clusters at once', wholeNumber(1, 16));
  return program;
}
