import { engineEnv } from '../../cluster/engine.ts';
import { recorded } from '../../cluster/node-history.ts';
import { nodeName, readCluster } from '../../cluster/record.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { readTeamNamespace } from '../../environment/namespace/record.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { foreground } from '../shell/foreground.ts';

export function run({ directory, terminal }: CommandContext, args: string[]): Promise<number> {
  currentDrill(directory);
  const tools = readTeamNamespace(directory) ? undefined : readCluster(directory)?.tools;
  if (!tools)
    throw new Problem(
      'This drill has only a namespace on a shared cluster, so you cannot open a shell on a node.',
      'You can find and fix the fault with kubectl.',
      exit.usage,
    );
  const exec = ['exec', '--interactive', ...(terminal ? ['--tty'] : []), nodeName(directory)];
  return foreground(tools.engine, [...exec, ...recorded(args)], engineEnv(tools));
}
