import { constants, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UsageProblem } from '../../../util/problem.ts';
import type { CommandContext } from '../../context.ts';
import { printResult, prose } from '../../output/print.ts';

/** Does the work of `faultdrill COMMAND init`: copies an example to a new file, and says what to do next. */
export function writeExample(context: CommandContext, command: string, example: URL, file: string, next: string): void {
  if (existsSync(file))
    throw new UsageProblem(
      `${file} already exists. It was not changed.`,
      `Give another name: \`faultdrill ${command} init FILE\`.`,
    );
  mkdirSync(dirname(file), { recursive: true });
  copyFileSync(example, file, constants.COPYFILE_EXCL);
  printResult(context, { file: resolve(file) }, () => prose(`Wrote ${file}. ${next}`));
}
