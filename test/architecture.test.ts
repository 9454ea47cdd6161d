import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/cli.ts';

const low = ['probe', 'cluster', 'wiring', 'kube'];
const middle = ['drill', 'debrief', 'staging', ...low];
/** What each part may import, beside itself and the kit. */
const allowed = {
  cli: ['gameday', 'prove', ...middle, 'scenarios', 'index.ts'],
  'index.ts': ['scenarios', 'verifiers'],
  gameday: middle,
  prove: middle,
  debrief: ['drill', ...low],
  drill: [...low, 'verifiers'],
  staging: low,
  probe: ['kube'],
  cluster: ['kube'],
  wiring: [],
  kube: [],
  workload: [],
  scenarios: ['verifiers'],
  verifiers: [],
  kit: [],
};

const partOf = (path) => path.replace(/^src\//, '').split('/')[0];
const imports = ['src', 'scenarios', 'verifiers']
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join(root, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, what]) => ({
      file,
      what,
    })),
  );

test('imports run one way', () => {
  const own = imports.filter(({ what }) => what.startsWith('.'));
  const against = own.filter(({ file, what }) => {
    const [from, to] = [partOf(file), partOf(join(dirname(file), what))];
    return ![from, 'kit', ...allowed[from]].includes(to);
  });
  expect(own.length).toBeGreaterThan(500);
  expect(against).toEqual([]);
});

test('only src/kube imports the Kubernetes client', () => {
  const importers = imports.filter(({ what }) => what === '@kubernetes/client-node');
  expect(new Set(importers.map(({ file }) => partOf(file)))).toEqual(new Set(['kube']));
});
