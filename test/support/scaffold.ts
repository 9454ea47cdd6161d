import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { root, scratch } from './cli.ts';

/** A folder with the scenario that `new` writes. `edits` gives, by file, pairs of a text and its replacement. */
export function editedScaffold(id, edits = {}) {
  const edited = (name) => {
    let text = readFileSync(join(root, 'src/catalogue/scaffold', name), 'utf8').replace('my-scenario', id);
    const pairs = edits[name] ?? [];
    for (let index = 0; index < pairs.length; index += 2) {
      expect(text).toContain(pairs[index]);
      text = text.replace(pairs[index], pairs[index + 1]);
    }
    return [`${id}/${name}`, text];
  };
  return join(scratch(Object.fromEntries(['scenario.ts', 'app.yaml'].map(edited))), id);
}

/** The number of the first line that contains the text. */
export const lineOf = (file, text) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
