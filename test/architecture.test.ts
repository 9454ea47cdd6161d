import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/cli.ts';

/** A part may import only parts that come later in this list. */
const parts = [
  'src/cli/',
  'src/gameday/',
  'src/adopt/',
  'src/course/',
  'src/prove/',
  'src/catalogue/',
  'src/index.ts',
  'src/catalogue/duel/',
  'src/catalogue/adopted/',
  'src/catalogue/mystery.ts',
  'src/catalogue/pools.ts',
  'generated/',
  'scenarios/',
  'src/api/index.ts',
  'src/staging/',
  'generated/shapes.ts',
  'src/debrief/',
  'src/drill/',
  'src/environment/',
  'src/probe/',
  'verifiers/',
  'src/cluster/',
  'src/secrets/',
  'src/api/',
  'src/workload/',
  'src/traffic/',
  'src/kube/',
  'src/util/',
];
const partOf = (file) => parts.filter((part) => file.startsWith(part)).sort((a, b) => b.length - a.length)[0];

const files = ['src', 'scenarios', 'verifiers', 'generated']
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.tsx?$/.test(file) && !file.includes('/scaffold/'));
const textOf = (file) => readFileSync(join(root, file), 'utf8');
const specifiersIn = (file) =>
  [...textOf(file).matchAll(/(?:from |import\(|^import )'([^']+)'/gm)].map(([, what]) => what);

/** Type-only and dynamic imports count too. */
const importsOf = (file) =>
  specifiersIn(file).flatMap((what) => {
    if (what === 'faultdrill') return 'src/api/index.ts';
    return what.startsWith('.') ? join(dirname(file), what) : [];
  });
const imports = files.flatMap((file) => importsOf(file).map((to) => ({ file, to })));

test('imports between parts run one way', () => {
  expect(imports.length).toBeGreaterThan(500);
  expect(imports.filter(({ file, to }) => parts.indexOf(partOf(to)) < parts.indexOf(partOf(file)))).toEqual([]);
});

test('no files import each other in a circle', () => {
  const [finished, circles] = [new Set(), []];
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' → '));
    else if (!finished.has(file)) {
      for (const next of importsOf(file)) visit(next, [...path, file]);
      finished.add(file);
    }
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test("a built-in scenario imports only what a user's can, its own files and the shared folders", () => {
  const isAllowed = (file, what) =>
    what.startsWith('.')
      ? [`${dirname(file)}/`, 'scenarios/_'].some((folder) => join(dirname(file), what).startsWith(folder))
      : /^(faultdrill$|node:)/.test(what);
  const outside = files
    .filter((file) => file.startsWith('scenarios/'))
    .flatMap((file) =>
      specifiersIn(file)
        .filter((what) => !isAllowed(file, what))
        .map((what) => ({ file, what })),
    );
  expect(outside).toEqual([]);
});

test('only src/kube imports the Kubernetes client', () => {
  const importers = files.filter((file) => specifiersIn(file).some((what) => what.startsWith('@kubernetes/')));
  expect(new Set(importers.map(partOf))).toEqual(new Set(['src/kube/']));
});

test('programs are started with execa or zx', () => {
  expect(files.filter((file) => specifiersIn(file).includes('node:child_process'))).toEqual([
    // The file says why.
    'src/workload/network/main.ts',
  ]);
});
