import { nodeName } from '../../cluster/record.ts';
import { currentDrill } from '../../drill/current.ts';
import type { Context } from '../context.ts';
import { foreground } from '../foreground.ts';

export function run({ slot, terminal }: Context, args: string[]): Promise<number> {
  const { tools } = currentDrill(slot).record;
  const exec = ['exec', '--interactive', ...(terminal ? ['--tty'] : []), nodeName(slot)];
  return foreground(tools.engine, [...exec, ...(args.length > 0 ? args : ['bash'])], tools.env);
}
