import { type Command, InvalidArgumentError, Option } from 'commander';
import { levels } from '../api/tracks.ts';
import { supplyNames } from '../cluster/tools.ts';
import { defaultKubernetes, kubernetesVersions } from '../cluster/versions.ts';
import { visible } from '../util/text.ts';

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function share(text: string): number {
  if (/^[\d.]+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.25.');
}

export const seed = (usual: string) =>
  new Option('--seed <N>', `0 is the standard case; the default is ${usual}`).argParser(wholeNumber(0, 2 ** 32 - 1));

export const faults = (usual = '2') =>
  new Option('--faults <N>', `how many faults a mystery has, from 1 to 6 (default: ${usual})`).argParser(
    wholeNumber(1, 6),
  );

function kubernetesVersion(text: string): string {
  const known = kubernetesVersions.map(({ minor }) => minor);
  const minor = text.trim().replace(/^v/i, '');
  if (known.includes(minor)) return minor;
  throw new InvalidArgumentError(`Give one of ${known.join(', ')}, with no patch number.`);
}

export const kubernetes = () =>
  new Option(
    '--kubernetes <version>',
    `${kubernetesVersions[0].minor} to ${kubernetesVersions.at(-1)?.minor} (default: ${defaultKubernetes})`,
  ).argParser(kubernetesVersion);
export const format = (...formats: string[]) => new Option('--format <name>', 'the default is text').choices(formats);
export const output = () => new Option('-o, --output <file>', 'write it to a file');

const commonOptions = {
  drill: () => new Option('--drill <name>', 'one of several drills, each on its own cluster'),
  supply: () => new Option('--supply <name>', 'where the engine and images come from').choices(supplyNames),
  scenarios: () =>
    new Option('--scenarios <dir>', 'also load your own scenarios from this folder; may be repeated').argParser(
      repeatable,
    ),
  json: () => new Option('--json', 'print one JSON value; progress goes to standard error'),
  yes: () => new Option('-y, --yes', 'answer yes to any question'),
  verbose: () => new Option('--verbose', 'show the stack of an error'),
};
export type CommonOption = keyof typeof commonOptions;

/** Every command accepts all common options, so that a script can always pass them. Its help shows those that it uses. */
export function withCommonOptions(command: Command, used: CommonOption[]): Command {
  const shown: string[] = [...used, 'verbose'];
  for (const [name, option] of Object.entries(commonOptions))
    command.addOption(option().helpGroup('Common options:').hideHelp(!shown.includes(name)));
  return command;
}

export const drawn = () =>
  new Option('--drawn <ids>', 'give a mystery the faults of these scenarios, as "Play it again" does').argParser(
    commaList,
  );

export const pool = () => new Option('--pool <name>', 'which set of faults a mystery draws from (default: v1)');

/** "2/4" is the second of four shards. */
export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give a shard and the number of shards, such as 2/4.');
}

/** "90", "90s" or "2m". */
export function seconds(min: number, max: number): (text: string) => number {
  return (text) => {
    const [, count, unit] = /^(\d+)\s*([sm]?)$/i.exec(text) ?? [];
    const value = Number(count) * (unit?.toLowerCase() === 'm' ? 60 : 1);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give from ${min} to ${max} seconds, such as 90 or 2m.`);
  };
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const withKubeconfig = (command: Command, context = "the default is the kubeconfig's current one"): Command =>
  command
    .option('--kubeconfig <file>', 'the default is KUBECONFIG, or ~/.kube/config')
    .option('--context <name>', context);

function requestPath(text: string): string {
  if (/^[!-~]*$/.test(text) && !text.includes('://')) return text.startsWith('/') ? text : `/${text}`;
  throw new InvalidArgumentError('Give a path such as /healthz, with spaces and other letters percent-encoded.');
}

/** How to ask. */
export const withQuestion = (command: Command): Command =>
  command
    .option('--probe-image <image>', 'any image with Node 20 or newer that the cluster can pull')
    .option('--path <path>', "the path to request from HTTP ports (default: the readiness probe's, or /)", requestPath)
    .option('--expect-status <codes>', 'such as 200 or 200,401 (default: any below 500)', (text) =>
      text.split(',').map((code) => wholeNumber(100, 599)(code.trim())),
    )
    .option('--timeout <seconds>', 'for a connection and for its answer (default: 4 and 10)', seconds(1, 120))
    .option('--config <file>', 'settings for each Service and port, and for the probe pod');

export const withProbe = (command: Command): Command =>
  withQuestion(command).option(
    '--from <origin>',
    "the probe's namespace and labels: NAMESPACE or NAMESPACE/KEY=VALUE,…",
  );

export const withSweep = (command: Command): Command =>
  command
    .option('-l, --selector <labels>', 'in a sweep, only the Services with these labels')
    .option('--exclude <names>', 'in a sweep, leave these out, such as old-* or kube-system/*', commaList)
    .option('--allow-unknown', 'exit 0 if nothing failed, even if something could not be judged')
    .option('--wait [seconds]', 'repeat until all pass, for at most this long (120 if not given)', seconds(0, 3600));

export const withClusterChoice = (command: Command): Command =>
  withKubeconfig(
    command.addOption(kubernetes()),
    'play in namespaces on this cluster of your own, instead of kind',
  ).option('--probe-image <image>', 'with --context: a copy of distroless Node that the cluster can pull');

export const course = () => new Option('--course <file>', "follow a course's file, or a track such as first-week");

function level(text: string): string {
  const found = levels.find((each) => each === text.trim().toLowerCase());
  if (found) return found;
  throw new InvalidArgumentError(`Give one of ${levels.join(', ')}.`);
}

/** `verb` says what is done with the scenarios that match. */
export const withFilters = (command: Command, verb: string): Command =>
  command
    .addOption(course())
    .option('--topic <name>', `${verb} on this topic, such as dns`)
    .option('--level <level>', `${verb} of this level: ${levels.join(', ')}`, level);

export const diagnosis = () =>
  new Option('--diagnosis <text>', 'what you think the cause was; it is kept beside the true one');

export function learnerName(text: string): string {
  const name = text.normalize().replace(/\s+/g, ' ').trim();
  if (visible(name) && name.length <= 100) return name;
  throw new InvalidArgumentError('Give a name of 1 to 100 characters.');
}

export function namespaceName(text: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('Give up to 63 lower-case letters, digits and inner hyphens.');
}

/** "a,b" and a repeated flag mean the same. */
export const commaList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((each) => each.trim().toLowerCase()),
];

/** A mystery's `--faults` is a number, so this list is stored under another name. */
export const shadowFaults = (): Option =>
  Object.assign(
    new Option('--faults <names>', 'show a matrix of all faults, or of a list such as hang,503').argParser(commaList),
    { attributeName: () => 'shadowFaults' },
  );
