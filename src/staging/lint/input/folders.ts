import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { decode } from '../../../util/decode.ts';

export interface Folder {
  path: string;
  /** Its YAML and JSON files, and its kustomization. */
  files: string[];
  folders: Folder[];
}

/** Whether a path is to be left out. */
export type Filter = (path: string, isFolder: boolean) => boolean;

/** The patterns are written as in a .gitignore file in the folder `base`. */
export function filterOf(base: string, patterns: string[]): Filter {
  const rules = ignore().add(patterns);
  return (path, isFolder) => {
    const steps = relative(base, path).split(sep);
    const isInside = steps[0] !== '' && steps[0] !== '..' && !isAbsolute(steps.join(sep));
    return isInside && rules.ignores(steps.join('/') + (isFolder ? '/' : ''));
  };
}

const isFile = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.isFile());

/**
 * With `exclude`, it also honours the .gitignore files in and below the folder. Symbolic links to folders are not
 * followed, so a link cannot cause a loop. Pipes and devices are passed over, because reading one may never end.
 */
export function readFolder(path: string, exclude?: Filter, gitignores: Gitignore[] = []): Folder {
  const own = join(path, '.gitignore');
  const all = exclude && isFile(own) ? [gitignoreIn(own, path), ...gitignores] : gitignores;
  const entries = readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => ({ name: entry.name, at: join(path, entry.name), isFolder: entry.isDirectory() }))
    .filter(({ at, isFolder }) => !exclude?.(at, isFolder) && !isIgnored(all, at, isFolder));
  return {
    path,
    files: entries
      .filter(({ name, at }) => /\.(ya?ml|json)$|^Kustomization$/i.test(name) && isFile(at))
      .map(({ at }) => at),
    folders: entries.filter(({ isFolder }) => isFolder).map(({ at }) => readFolder(at, exclude, all)),
  };
}

export const filesUnder = ({ files, folders }: Folder): string[] => [...files, ...folders.flatMap(filesUnder)];

interface Gitignore {
  base: string;
  rules: ignore.Ignore;
}

const gitignoreIn = (file: string, base: string): Gitignore => ({
  base,
  rules: ignore({ ignorecase: false }).add(decode(readFileSync(file))),
});

/** The nearest file that has a rule for the path decides. */
function isIgnored(gitignores: Gitignore[], path: string, isFolder: boolean): boolean {
  for (const { base, rules } of gitignores) {
    const { ignored, unignored } = rules.test(relative(base, path).split(sep).join('/') + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}
