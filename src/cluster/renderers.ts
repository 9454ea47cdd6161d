// Finds the programs that render manifests. It downloads nothing.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.ts';
import { realProgramsOnPath } from './supplies/host/programs.ts';
import { architecture } from './supplies/machine.ts';

/** A copy on PATH, or else one that a supply has fetched for a drill. */
export function findRenderer(home: Home, name: 'helm' | 'kubectl' | 'kustomize'): string | undefined {
  const folders = ['tools', 'embedded']
    .map((part) => join(home.cache, part))
    .flatMap((part) => (existsSync(part) ? readdirSync(part).map((each) => join(part, each)) : []));
  const fetched = folders.flatMap((folder) =>
    ['', 'bin', `${process.platform}-${architecture}`].map((inside) => join(folder, inside, name)),
  );
  return [...realProgramsOnPath(name), ...fetched].find((path) => existsSync(path));
}
