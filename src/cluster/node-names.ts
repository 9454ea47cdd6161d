import { UsageProblem } from '../util/problem.ts';

/** The end of a node's name, which is the same in every cluster: `control-plane`, `worker`, `worker2`. */
export const shortName = (name: string): string => /(control-plane|worker\d*)$/.exec(name)?.[0] ?? name;

/** Finds a node by its whole name or its short name. The default is the control plane's node. */
export function findNode(names: string[], typed?: string): string {
  const wanted = typed
    ?.trim()
    .toLowerCase()
    .replace(/^nodes?\//, '');
  const found = wanted === undefined ? names[0] : names.find((name) => name === wanted || shortName(name) === wanted);
  if (found) return found;
  throw new UsageProblem(
    `This drill has no node "${typed}".`,
    `Give one of these, or its whole name: ${names.map(shortName).join(', ')}.`,
  );
}

/** Splits the arguments of `faultdrill node` into the value of `--name` and the command. */
export function parseNodeArguments(args: string[]): { name?: string; command: string[] } {
  const [first = '', ...rest] = args;
  const words = first.startsWith('--name=') ? ['--name', first.slice('--name='.length), ...rest] : args;
  const [name, command] = words[0] === '--name' ? [words[1] ?? '', words.slice(2)] : [undefined, words];
  if (name === '' || name === '--')
    throw new UsageProblem('--name needs the name of a node.', '`kubectl get nodes` lists them.');
  return { name, command: command[0] === '--' ? command.slice(1) : command };
}
