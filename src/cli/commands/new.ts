import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { idPattern } from '../../api/shapes.ts';
import { reservedIds } from '../../catalogue/reserved.ts';
import { UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { printResult, prose } from '../output/print.ts';

export async function run(context: CommandContext, id: string): Promise<void> {
  if (!idPattern.test(id))
    throw new UsageProblem(
      `"${id}" cannot be a scenario's id.`,
      'Use up to 63 lower-case letters, digits and hyphens, with no hyphen at either end, such as `cache-outage`.',
    );
  if (reservedIds.includes(id))
    throw new UsageProblem(`"${id}" is the id of a built-in scenario.`, 'Choose another id.');
  const folder = resolve(id);
  if (existsSync(folder))
    throw new UsageProblem(
      `${folder} already exists, so nothing was written.`,
      'Choose another id, or move that folder.',
    );

  await mkdir(folder);
  const files = ['scenario.ts', 'app.yaml'];
  for (const file of files) {
    const text = await readFile(new URL(`../../catalogue/scaffold/${file}`, import.meta.url), 'utf8');
    await writeFile(join(folder, file), text.replace('my-scenario', id));
  }
  const next = `Wrote ${id}/scenario.ts and ${id}/app.yaml. They work without changes:\n\n    faultdrill prove ${id} --scenarios .\n    faultdrill play ${id} --scenarios .`;
  printResult(context, { id, folder, files }, () => prose(next));
}
