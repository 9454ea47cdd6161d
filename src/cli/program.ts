import { createRequire } from 'node:module';
import { Argument, Command } from 'commander';
import { type CommandContext, contextOf } from './context.ts';
import * as option from './options.ts';
import { completionScripts, completions } from './shell/completion.ts';

/** A command gets its options through the context, and its arguments after it. It may return an exit status. */
type Run = (context: CommandContext, ...args: never[]) => Promise<number | undefined> | Promise<void>;

/** `uses` names the common options that have an effect on the command. */
type Add = (usage: string, description: string, uses: option.CommonOption[]) => Command;

export function buildProgram(): Command {
  const program = option
    .withCommonOptions(new Command('faultdrill'), [])
    .description('Break-and-fix drills on a real Kubernetes cluster. Begin with `faultdrill play`.')
    .version(createRequire(import.meta.url)('faultdrill/package.json').version, '--version', 'show the version')
    .enablePositionalOptions()
    .showHelpAfterError('See `faultdrill --help`.')
    .addHelpText('after', '\n`faultdrill COMMAND --help` shows the options of a command.')
    .exitOverride();

  const add: Add = (usage, description, uses) =>
    option
      .withCommonOptions(program.command(usage).description(description), uses)
      .action(async (...args: unknown[]) => {
        const command = args.at(-1) as Command;
        const context = contextOf(command.optsWithGlobals(), command.name());
        for (const file of [context.options.output, context.options.junit])
          if (file !== undefined) await (await import('./output/files.ts')).claimFile(context, file);
        // A command's module is loaded only when it runs, because some of their imports are slow.
        const { run }: { run: Run } = await import(new URL(`commands/${command.name()}.js`, import.meta.url).href);
        process.exitCode = (await run(context, ...(args.slice(0, -2) as never[]))) ?? 0;
      });

  const groups = {
    Play: addPlaying,
    Learn: addLearning,
    'Reach the cluster': addClusterAccess,
    'This machine': addMachine,
    'Your own clusters and manifests': addStaging,
    Teams: addTeams,
    'Write scenarios': addAuthoring,
  };
  for (const [title, addCommands] of Object.entries(groups)) addCommands(add, program.commandsGroup(`${title}:`));
  return program;
}

const starting: option.CommonOption[] = ['drill', 'supply', 'scenarios', 'json', 'yes'];

function addPlaying(add: Add): void {
  for (const command of [
    option
      .withFilters(add('play [scenario]', 'pick a drill, start it and open a shell on it', starting), 'pick a drill')
      .option('--random', 'pick any drill, and do not show its id')
      .option('--review', 'pick the drill that you did worst or longest ago'),
    add('start <scenario>', 'start a drill, and return when its outage is confirmed', starting),
  ])
    option
      .withClusterChoice(command)
      .addOption(option.seed('random'))
      .addOption(option.faults())
      .addOption(option.pool())
      .addOption(option.drawn());
  option.withFilters(
    add('list', 'list the scenarios, in the order of the tracks', ['scenarios', 'json']),
    'list only those',
  );
  add('status', 'show which drill is running, and how to reach it', ['drill', 'json']);
  add('brief', 'show the briefing again', ['drill', 'json']);
  add('hint', 'take the next hint', ['drill', 'scenarios', 'json']);
  add('verify', 'send real traffic and judge the fix', ['drill', 'scenarios', 'json']).option(
    '--watch',
    'repeat until the drill is solved',
  );
  add('solve', 'show and apply the answer', ['drill', 'scenarios', 'json', 'yes']).addOption(option.diagnosis());
  add('reset', 'undo all changes, and start the same outage again', starting);
  add('stop', 'end the drill and keep the cluster', ['drill', 'json']);
}

function addLearning(add: Add): void {
  add('debrief [id]', 'show what you did in the last drill, and its lesson', ['drill', 'json', 'yes'])
    .addOption(option.diagnosis())
    .addOption(option.format('text', 'md', 'html', 'json'))
    .addOption(option.output());
  add('progress', 'show what you have solved, and what is next', ['scenarios', 'json', 'yes'])
    .addOption(option.course())
    .option('--learner <name>', 'your name, in an export for `cohort`', option.learnerName)
    .addOption(option.format('text', 'md', 'html', 'csv', 'json'))
    .addOption(option.output());
  add('exam', 'sit a timed exam with no hints, or go on with it', starting)
    .addArgument(
      new Argument('[action]', 'go to the next question, show the clock or the result, or end the exam').choices([
        'next',
        'status',
        'end',
      ]),
    )
    .addOption(option.course())
    .option('--count <N>', 'how many questions (default: 5)', option.wholeNumber(1, 50))
    .option(
      '--minutes <N>',
      'the time for all of them (default: what their scenarios take)',
      option.wholeNumber(1, 1440),
    )
    .addOption(option.kubernetes());
}

function addClusterAccess(add: Add): void {
  for (const command of [
    add('kubectl [args...]', "run kubectl on the drill's cluster", ['drill']),
    add('debug [args...]', 'open a toolbox beside a pod: debug POD [-- COMMAND]', ['drill']),
    add('node [args...]', 'open a shell on a node: node [--name NAME] [-- COMMAND]', ['drill']),
  ])
    command.passThroughOptions().allowUnknownOption().helpOption(false);
  add('shell', 'open a shell on the drill', ['drill']);
  add('env', 'print exports for your own shell: eval "$(faultdrill env)"', ['drill', 'json']);
}

function addMachine(add: Add, program: Command): void {
  add('doctor', 'check this machine, and say how to fix each problem', ['supply', 'json', 'yes'])
    .option('--cluster', 'also start a cluster, and try each ability that drills rely on')
    .addOption(option.kubernetes());
  add('setup', 'prepare tools, images and the cluster ahead of time', ['drill', 'supply', 'json', 'yes']).addOption(
    option.kubernetes(),
  );
  add('down', 'remove everything that faultdrill started', ['drill', 'json'])
    .option('--event <file>', 'remove only what this game day created')
    .option('--purge', 'also remove built images and downloaded tools');

  program
    .command('completion')
    .description('print a completion script for your shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(completionScripts)))
    .action((shell: keyof typeof completionScripts) => console.log(completionScripts[shell]));
  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    const ids = async () => {
      const { openCatalogue, startableIds } = await import('../catalogue/catalogue.ts');
      return [...new Set([...startableIds, ...(await openCatalogue(undefined, [])).all.map(({ id }) => id)])];
    };
    for (const word of await completions(program, words, ids)) console.log(word);
  });
  program
    .command('__deploy-ahead <input>', { hidden: true })
    .action(async (input: string) => (await import('./commands/deploy-ahead.ts')).run(input));
  program
    .command('__load-toolbox', { hidden: true })
    .action(async () => (await import('./commands/load-toolbox.ts')).run(contextOf({})));
}

function addStaging(add: Add): void {
  const { format, output, repeatable, seconds, withKubeconfig, withProbe } = option;
  const check = add('check [services...]', 'send real requests through NAMESPACE/SERVICE, or all of NAMESPACE', [
    'json',
    'yes',
  ]);
  option
    .withSweep(withProbe(withKubeconfig(check)))
    .option('-A, --all-namespaces', 'check the Services of every namespace')
    .option('--deep', "read a refusing pod's sockets, through an ephemeral container that stays in its spec")
    .addOption(format('text', 'json', 'junit'))
    .option('--junit <file>', 'also write JUnit XML to this file');

  const hook = add('hook [services...]', 'print a Job that runs `check` after each Helm release or Argo CD sync', [
    'yes',
  ]);
  option.withSweep(option.withQuestion(hook)).addOption(output());

  const blindspot = add('blindspot <service>', 'break a copy of NAMESPACE/SERVICE, and see which checks notice', [
    'json',
    'yes',
  ]);
  withProbe(withKubeconfig(blindspot, 'required'))
    .addOption(option.shadowFaults())
    .option('--gate <command>', 'your own post-deploy check; exit 1 if it does not notice; may be repeated', repeatable)
    .option('--gate-timeout <seconds>', 'the limit for each run of the gate (default: 100)', seconds(1, 3600))
    .option('--in-place', 'break the real Service')
    .option('--ttl <seconds>', 'the longest time that it stays broken (default: 120)', seconds(5, 3600))
    .option('--allow-production', 'run even if the context or namespace looks like production')
    .option('--dry-run', 'print the plan, and change nothing')
    .option(
      '--report <file>',
      'where the report goes, as Markdown or as .html (default: blindspot-NAMESPACE-SERVICE.md)',
    );

  const restore = add('restore', 'undo the changes of an interrupted blindspot', ['json']);
  withKubeconfig(restore, 'also look there for runs from other machines').option(
    '-n, --namespace <name>',
    'look only in this namespace',
  );

  add('lint <paths...>', 'find wiring mistakes in files, folders, charts, or - for standard input', ['json', 'yes'])
    .option('--strict', 'fail on warnings too')
    .option('--exclude <pattern>', 'leave out these paths, written as in .gitignore; may be repeated', repeatable)
    .option('--values <file>', 'for a chart; may be repeated', repeatable)
    .option('--set <key=value>', 'for a chart; may be repeated', repeatable)
    .addOption(format('text', 'json', 'sarif', 'github'))
    .addOption(output());

  withKubeconfig(
    add('refs <workload> [paths...]', "list what refers to a workload's port, in files or on a cluster", ['json']),
  )
    .option('--port <port>', 'by number or name')
    .option('--container <name>', 'every port of this container')
    .option('-f, --filename <path>', 'the same as a path after the workload; may be repeated', repeatable)
    .option('-n, --namespace <name>', "the workload's namespace");
}

function addTeams(add: Add): void {
  const { repeatable, wholeNumber } = option;
  add('adopt <path>', 'turn your manifests, kustomization or Helm chart into drills', ['supply', 'json', 'yes'])
    .requiredOption('--name <name>', "the folder to write, and the start of each scenario's id")
    .option('--values <file>', 'for a chart; may be repeated', repeatable)
    .option('--set <key=value>', 'for a chart; may be repeated', repeatable)
    .option('-n, --namespace <name>', 'for the objects that name none (default: NAME)', option.namespaceName)
    .option('--images <file>', 'an archive from `docker save`; may be repeated', repeatable)
    .option('--allow-network', "let the app's pods reach your network, here and in its drills")
    .option('--only <faults>', 'try only these, such as selector-typo,missing-image', option.commaList)
    .option('--limit <N>', 'stop when this many scenarios are kept', wholeNumber(1, 100_000))
    .addOption(option.kubernetes())
    .addHelpText(
      'after',
      '\nA chart or manifest is deployed with your rights, on a node that is a privileged container. Adopt only what you trust.',
    );
  add('course', '`course init [file]` writes a course for learners to follow', ['json'])
    .addArgument(new Argument('<action>').choices(['init']))
    .argument('[file]', 'the default is course.yaml');
  add('cohort <files...>', 'merge exports of `progress` into a table of learners by topic', ['json', 'yes'])
    .addOption(option.format('text', 'csv', 'html', 'json'))
    .addOption(option.output());

  const gameday = add('gameday <file> [new-file]', 'run a game day; also `gameday init`, `gameday check`', [
    'supply',
    'scenarios',
    'json',
    'yes',
  ]);
  option
    .withClusterChoice(gameday)
    .option('--listen <address>', 'HOST, PORT or HOST:PORT (default: 127.0.0.1, on a free port)')
    .option('--tls-cert <file>', 'serve HTTPS with this certificate')
    .option('--tls-key <file>', "that certificate's private key")
    .option('--public-url <url>', 'the address that players use, if it is a proxy or another name')
    .option('--trust-players', 'on kind, serve other machines too, although a player can become root on this one')
    .option('--fresh', 'start this event again instead of resuming it');
}

function addAuthoring(add: Add): void {
  const { wholeNumber } = option;
  add('new <id>', 'write a working scenario into the current folder', ['json']);
  option
    .withClusterChoice(add('prove [scenario...]', 'play every fix and shortcut on a real cluster', starting))
    .addOption(option.seed('0'))
    .option('--share <fraction>', 'play only this share of the other fixes and shortcuts', option.share)
    .option('--share-seed <N>', 'the seed that chooses that share (default: --seed)', wholeNumber(0, 2 ** 32 - 2))
    .option('--shard <N/M>', 'split the scenarios into M parts, and prove part N', option.shard)
    .addOption(option.faults('2 to 4 in turn'))
    .addOption(option.pool())
    .option(
      '--sample <N>',
      'how many mysteries to play, on seeds counting up from --seed (default: 6)',
      wholeNumber(1, 1000),
    )
    .option(
      '--mutations <N>',
      'instead, make this many generated changes to solved drills, and check each verdict',
      wholeNumber(1, 100_000),
    )
    .option('--jobs <N>', 'use this many clusters at once', wholeNumber(1, 16))
    .option('--resume', 'leave out the trials that have passed with the same code')
    .option('--merge', "play nothing, and put together the shards' JSON files that are given in place of scenarios")
    .option('--junit <file>', 'also write JUnit XML to this file');
}
