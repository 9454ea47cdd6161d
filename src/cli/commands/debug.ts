import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { binOf } from '../../drill/shell/wrappers.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { foreground } from '../shell/foreground.ts';

export function run({ directory }: CommandContext, args: string[]): Promise<number> {
  currentDrill(directory);
  const script = join(binOf(directory), 'debug');
  if (!existsSync(script))
    throw new Problem('This drill was started by an older faultdrill.', 'Run `faultdrill reset` first.', exit.usage);
  return foreground(script, args, {});
}
