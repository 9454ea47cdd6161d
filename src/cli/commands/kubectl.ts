import { join } from 'node:path';
import { binOf } from '../../drill/shell/wrappers.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { renewToken } from '../../environment/renew-token.ts';
import type { CommandContext } from '../context.ts';
import { foreground } from '../shell/foreground.ts';

export async function run({ directory }: CommandContext, args: string[]): Promise<number> {
  currentDrill(directory);
  await renewToken(directory);
  return foreground(join(binOf(directory), 'kubectl'), args, {});
}
