import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from '../util/digest.ts';

const isCode = (file: string): boolean => /\.([cm]?[jt]s|ya?ml|sh)$/.test(file) && !file.endsWith('.d.ts');

function filesIn(folder: string, below = ''): string[] {
  return readdirSync(join(folder, below), { withFileTypes: true })
    .filter(({ name }) => name !== 'node_modules' && !name.startsWith('.'))
    .flatMap((entry) => {
      const path = join(below, entry.name);
      return entry.isDirectory() ? filesIn(folder, path) : entry.isFile() && isCode(path) ? path : [];
    });
}

/** A digest of the built faultdrill, and of the code and manifests in the user's folders. It is the same in every clone. */
export function digestOfCode(userFolders: string[]): string {
  const folders = [fileURLToPath(new URL('../..', import.meta.url)), ...userFolders];
  return digest(
    ...folders.flatMap((folder) =>
      filesIn(folder)
        .sort()
        .flatMap((path) => [path, readFileSync(join(folder, path))]),
    ),
  );
}
