import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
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

const below = (base: string, path: string, isFolder: boolean): string =>
  relative(base, path).split(sep).join('/') + (isFolder ? '/' : '');

/** The patterns are written as in a .gitignore file in the folder `base`. */
export function filterOf(base: string, patterns: string[]): Filter {
  const rules = ignore().add(patterns);
  return (path, isFolder) => {
    const inside = below(base, path, isFolder);
    return ignore.isPathValid(inside) && rules.ignores(inside);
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
    folders: entries
      .filter(({ isFolder }) => isFolder)
      .map(({ at }) =>
        readFolder(
          at,
          exclude,
          all.map((each) => entering(each, at)),
        ),
      ),
  };
}

/** In the order of their names, with each folder's files in the place of that folder. */
export const filesUnder = ({ files, folders }: Folder): string[] =>
  [
    ...files.map((path) => ({ path, inside: [path] })),
    ...folders.map((each) => ({ ...each, inside: filesUnder(each) })),
  ]
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .flatMap(({ inside }) => inside);

interface Gitignore {
  base: string;
  rules: ignore.Ignore;
}

const gitignoreIn = (file: string, base: string): Gitignore => ({
  base,
  rules: ignore({ ignorecase: false }).add(decode(readFileSync(file))),
});

/** A nearer file has let this folder in, so the rule that ignores it must not apply to what is in it. */
function entering({ base, rules }: Gitignore, folder: string): Gitignore {
  const path = below(base, folder, true);
  return { base, rules: rules.ignores(path) ? ignore({ ignorecase: false }).add(rules).add(`!/${path}`) : rules };
}

/** The nearest file that has a rule for the path decides. */
function isIgnored(gitignores: Gitignore[], path: string, isFolder: boolean): boolean {
  for (const { base, rules } of gitignores) {
    const { ignored, unignored } = rules.test(below(base, path, isFolder));
    if (ignored || unignored) return ignored;
  }
  return false;
}
