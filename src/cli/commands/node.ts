import { engineEnv } from '../../cluster/engine.ts';
import { nodeName, readCluster } from '../../cluster/record.ts';
import { readTenancy } from '../../cluster/shared/record.ts';
import { currentDrill } from '../../drill/current.ts';
import { exit, Problem } from '../../kit/problem.ts';
import type { Context } from '../context.ts';
import { foreground } from '../foreground.ts';

export function run({ slot, terminal }: Context, args: string[]): Promise<number> {
  currentDrill(slot);
  const tools = readTenancy(slot) ? undefined : readCluster(slot)?.tools;
  if (!tools)
    throw new Problem(
      'This drill has only a namespace, on a shared cluster.',
      'All that is wrong can be seen with kubectl.',
      exit.usage,
    );
  const exec = ['exec', '--interactive', ...(terminal ? ['--tty'] : []), nodeName(slot)];
  return foreground(tools.engine, [...exec, ...(args.length > 0 ? args : ['bash'])], engineEnv(tools));
}
