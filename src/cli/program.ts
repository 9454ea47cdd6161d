import { Argument, Command } from 'commander';
import { type CommandContext, contextOf } from './context.ts';
import {
  faults,
  format,
  kubernetes,
  onUsersCluster,
  orShared,
  output,
  repeatable,
  seconds,
  seed,
  share,
  wholeNumber,
  withProbe,
  withSharedOptions,
} from './options.ts';
import { completionScripts, completions } from './shell/completion.ts';

/** A command gets its options through the context, and its arguments after it. It may return an exit status. */
type Run = (context: CommandContext, ...args: never[]) => Promise<number | undefined> | Promise<void>;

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
  orShared(add('play [scenario]', 'pick a drill, start it and open a shell on it', () => import('./commands/play.ts')))
    .addOption(seed('random'))
    .addOption(faults());
  orShared(
    add(
      'start <scenario>',
      'start a drill, and return once its outage is confirmed',
      () => import('./commands/start.ts'),
    ),
  )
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
  add('doctor', 'say what is missing, and how to mend it', () => import('./commands/doctor.ts')).addOption(
    kubernetes(),
  );
  add('setup', 'prepare tools, images and the cluster ahead of time', () => import('./commands/setup.ts')).addOption(
    kubernetes(),
  );
  add('down', 'remove all that faultdrill started', () => import('./commands/down.ts')).option(
    '--purge',
    'also remove built images and downloaded tools',
  );

  program
    .command('completion')
    .description('print a completion script for your shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(completionScripts)))
    .action((shell: keyof typeof completionScripts) => console.log(completionScripts[shell]));
  program
    .command('__load-toolbox', { hidden: true })
    .action(async () => (await import('./commands/load-toolbox.ts')).run(contextOf({})));
  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    const ids = async () => [
      ...(await (await import('../catalogue/catalogue.ts')).openCatalogue({})).all.map(({ id }) => id),
      'mystery',
    ];
    for (const word of await completions(program, words, ids)) console.log(word);
  });

  program.commandsGroup('Your own clusters and manifests:');
  withProbe(
    onUsersCluster(
      add(
        'check <services...>',
        'send real requests through NAMESPACE/SERVICE, or all of NAMESPACE',
        () => import('./commands/check.ts'),
      ),
    ),
  )
    .option('--wait [seconds]', 'go on until all pass, for at most this long (120 if not given)', seconds(0, 3600))
    .option('--deep', "read a refusing pod's sockets, through an ephemeral container that stays in its spec")
    .addOption(format('text', 'json', 'junit'))
    .option('--junit <file>', 'also write JUnit XML to this file');
  withProbe(
    onUsersCluster(
      add(
        'blindspot <service>',
        'break a copy of NAMESPACE/SERVICE, and see which checks notice',
        () => import('./commands/blindspot.ts'),
      ),
      'required',
    ),
  )
    .option('--gate <command>', 'your own post-deploy check; exit 1 if it does not notice')
    .option('--gate-timeout <seconds>', 'for each run of the gate (default: 100)', seconds(1, 3600))
    .option('--in-place', 'break the real Service')
    .option('--ttl <seconds>', 'the longest that it stays broken (default: 120)', seconds(5, 3600))
    .option('--allow-production', 'even where the context or namespace looks like production')
    .option('--dry-run', 'print the plan, and change nothing')
    .option('--report <file>', 'where the Markdown report goes (default: blindspot-NAMESPACE-SERVICE.md)');
  onUsersCluster(
    add('restore', 'undo what an interrupted blindspot left', () => import('./commands/restore.ts')),
    'also look there for runs from other machines',
  ).option('-n, --namespace <name>', 'look only in this namespace');
  add(
    'lint <paths...>',
    'find wiring mistakes in files, folders or - for standard input',
    () => import('./commands/lint.ts'),
  )
    .option('--strict', 'fail on warnings too')
    .addOption(format('text', 'json', 'sarif', 'github'))
    .addOption(output());
  onUsersCluster(
    add(
      'refs <workload> [paths...]',
      "list all that points at a workload's port, in files or on a cluster",
      () => import('./commands/refs.ts'),
    ),
  )
    .option('--port <port>', 'by number or name')
    .option('--container <name>', 'every port of this container')
    .option('-f, --filename <path>', 'the same as a path after the workload; may be repeated', repeatable)
    .option('-n, --namespace <name>', "the workload's");

  program.commandsGroup('Teams:');
  orShared(
    add(
      'gameday <file> [new-file]',
      'run a game day from its file; `gameday init` writes one',
      () => import('./commands/gameday.ts'),
    ),
  )
    .option('--listen <address>', 'HOST, PORT or HOST:PORT (default: 127.0.0.1, on a free port)')
    .option('--tls-cert <file>', 'serve HTTPS with this certificate')
    .option('--tls-key <file>', 'and this key')
    .option('--public-url <url>', 'where players reach it, if that is through a proxy or by another name')
    .option('--fresh', 'begin this file anew, in place of resuming it');

  program.commandsGroup('Write scenarios:');
  add('new <id>', 'write a working scenario into the current folder', () => import('./commands/new.ts'));
  orShared(
    add('prove [scenario...]', 'play every fix and shortcut on a real cluster', () => import('./commands/prove.ts')),
  )
    .addOption(seed('0'))
    .option('--share <fraction>', 'play only this share of the other fixes and shortcuts', share)
    .option('--share-seed <N>', 'what chooses that share (default: --seed)', wholeNumber(0, 2 ** 32 - 2))
    .addOption(faults())
    .option(
      '--sample <N>',
      'how many mysteries to play, on seeds counting up from --seed (default: 6)',
      wholeNumber(1, 1000),
    )
    .option('--jobs <N>', 'use this many clusters at once', wholeNumber(1, 16));
  return program;
}
