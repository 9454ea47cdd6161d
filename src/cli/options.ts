import { type Command, InvalidArgumentError, Option } from 'commander';
import { supplyNames } from '../cluster/supplies/supply.ts';
import { defaultKubernetes, kubernetesVersions } from '../cluster/versions.ts';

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
  new Option('--seed <N>', `0 is the textbook case; the default is ${usual}`).argParser(wholeNumber(0, 2 ** 32 - 1));

export const faults = () =>
  new Option('--faults <N>', 'how many faults a mystery has, from 1 to 6 (default: 2)').argParser(wholeNumber(1, 6));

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

export function withSharedOptions(command: Command): Command {
  return command
    .optionsGroup('Options of every command:')
    .option('--drill <name>', 'one of several drills, each on its own cluster')
    .addOption(new Option('--supply <name>', 'where the engine and images come from').choices(supplyNames))
    .option('--scenarios <dir>', 'also load your own scenarios from this folder; may be repeated', repeatable)
    .option('--json', 'print one JSON value; progress goes to standard error')
    .option('-y, --yes', 'answer yes to any question')
    .option('--verbose', 'show the stack of an error')
    .optionsGroup('Options:');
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

export const onUsersCluster = (command: Command, context = "the default is the kubeconfig's current one"): Command =>
  command
    .option('--kubeconfig <file>', 'the default is KUBECONFIG, or ~/.kube/config')
    .option('--context <name>', context);

function requestPath(text: string): string {
  if (/^[!-~]*$/.test(text) && !text.includes('://')) return text.startsWith('/') ? text : `/${text}`;
  throw new InvalidArgumentError('Give a path such as /healthz, with spaces and other letters percent-encoded.');
}

export const withProbe = (command: Command): Command =>
  command
    .option('--probe-image <image>', 'any image with Node 20 or newer that the cluster can pull')
    .option('--path <path>', 'what to ask HTTP ports for (default: /)', requestPath)
    .option('--expect-status <codes>', 'such as 200 or 200,401 (default: any below 500)', (text) =>
      text.split(',').map((code) => wholeNumber(100, 599)(code.trim())),
    )
    .option('--from <origin>', "the probe's namespace and labels: NAMESPACE or NAMESPACE/KEY=VALUE,…");

export const orShared = (command: Command): Command =>
  onUsersCluster(
    command.addOption(kubernetes()),
    'play in namespaces on this cluster of your own, in place of kind',
  ).option('--probe-image <image>', "there, the workload's base: a copy of distroless Node that the cluster can pull");
