import { engineEnv } from '../../cluster/engine.ts';
import { recorded } from '../../cluster/node-history.ts';
import { findNode, parseNodeArguments } from '../../cluster/node-names.ts';
import { nodeNames, readCluster } from '../../cluster/record.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { readTeamNamespace } from '../../environment/namespace/record.ts';
import { UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { foreground } from '../shell/foreground.ts';

export function run({ directory, terminal }: CommandContext, args: string[]): Promise<number> {
  currentDrill(directory);
  const cluster = readTeamNamespace(directory) ? undefined : readCluster(directory);
  if (!cluster)
    throw new UsageProblem(
      'This drill has only a namespace on a shared cluster, so you cannot open a shell on a node.',
      'You can find and fix the fault with kubectl.',
    );
  const [{ tools, nodeCount }, { name, command }] = [cluster, parseNodeArguments(args)];
  const node = findNode(nodeNames(directory, nodeCount), name);
  const exec = ['exec', '--interactive', ...(terminal ? ['--tty'] : []), node];
  return foreground(tools.engine, [...exec, ...recorded(command)], engineEnv(tools));
}
