import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { digest } from '../util/digest.ts';

const code = ['**/*.{js,cjs,mjs,ts,cts,mts,yaml,yml,sh}', '!**/*.d.ts', '!**/node_modules'];

/** A digest of the built faultdrill, and of the code and manifests in the user's folders. It is the same in every clone. */
export function digestOfCode(userFolders: string[]): string {
  const contentOf = (cwd: string) =>
    globSync(code, { cwd })
      .sort()
      .flatMap((path) => [path, readFileSync(join(cwd, path))]);
  return digest(...[fileURLToPath(new URL('../..', import.meta.url)), ...userFolders].flatMap(contentOf));
}
