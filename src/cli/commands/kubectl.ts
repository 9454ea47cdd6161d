import { join } from 'node:path';
import { currentDrill } from '../../drill/current.ts';
import { binOf } from '../../drill/wrappers.ts';
import type { Context } from '../context.ts';
import { foreground } from '../foreground.ts';

export function run({ slot }: Context, args: string[]): Promise<number> {
  currentDrill(slot);
  return foreground(join(binOf(slot), 'kubectl'), args, {});
}
