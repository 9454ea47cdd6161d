import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { exit, Problem } from '../../kit/problem.ts';
import { builtInIds } from '../catalogue.ts';
import type { Context } from '../context.ts';
import { answer, prose } from '../print.ts';
import { idPattern } from '../shapes.ts';

export async function run(context: Context, id: string): Promise<void> {
  const refuse = (what: string, next: string) => new Problem(what, next, exit.usage);
  if (!idPattern.test(id))
    throw refuse(
      `"${id}" cannot be a scenario's id.`,
      'Use up to 63 lower-case letters, digits and inner hyphens, such as `cache-outage`.',
    );
  if (builtInIds.includes(id)) throw refuse(`"${id}" is the id of a built-in scenario.`, 'Choose another.');
  const folder = resolve(id);
  if (existsSync(folder))
    throw refuse(`${folder} already exists, and is left as it is.`, 'Choose another id, or move it away.');

  await mkdir(folder);
  const files = ['scenario.ts', 'app.yaml'];
  for (const file of files) {
    const text = await readFile(new URL(`../scaffold/${file}`, import.meta.url), 'utf8');
    await writeFile(join(folder, file), text.replace('my-scenario', id));
  }
  const next = `Wrote ${id}/scenario.ts and ${id}/app.yaml. They work as they are:\n\n    faultdrill prove ${id} --scenarios .\n    faultdrill play ${id} --scenarios .`;
  answer(context, { id, folder, files }, () => prose(next));
}
