import { join } from 'node:path';
import { binOf } from '../../drill/shell/wrappers.ts';
import { currentDrill } from '../../drill/store/current.ts';
import type { CommandContext } from '../context.ts';
import { foreground } from '../shell/foreground.ts';

export function run({ directory }: CommandContext, args: string[]): Promise<number> {
  currentDrill(directory);
  return foreground(join(binOf(directory), 'debug'), args, {});
}
