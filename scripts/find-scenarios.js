// Writes generated/, which imports every folder in scenarios/. So nobody keeps a list of scenarios by hand.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const ids = readdirSync(`${root}scenarios`)
  .filter((name) => !name.startsWith('_') && existsSync(`${root}scenarios/${name}/scenario.ts`))
  .sort();

/** A fault is public under its id in camel case, if its file exports it as `fault`. */
const faults = [
  ...ids.map((id) => ({ id, file: `scenarios/${id}/fault.ts` })),
  ...readdirSync(`${root}scenarios/_faults`)
    .filter((name) => name.endsWith('.ts'))
    .map((name) => ({ id: name.slice(0, -3), file: `scenarios/_faults/${name}` })),
]
  .filter(({ file }) => existsSync(root + file) && /^export const fault\b/m.test(readFileSync(root + file, 'utf8')))
  .map(({ id, file }) => ({
    file,
    name: id.replace(/-(.)/g, (_all, letter) => letter.toUpperCase()).replace(/^\d/, '_$&'),
  }));

/** @type {(name: string, lines: string[]) => void} */
function write(name, lines) {
  mkdirSync(`${root}generated`, { recursive: true });
  writeFileSync(`${root}generated/${name}`, ['// Written by scripts/find-scenarios.js.', ...lines, ''].join('\n'));
}

write('scenarios.ts', [
  "import type { Scenario } from '../src/api/scenario.ts';",
  'export const loaders: Record<string, () => Promise<{ default: Scenario }>> = {',
  ...ids.map((id) => `  '${id}': () => import('../scenarios/${id}/scenario.ts'),`),
  '};',
]);

write(
  'faults.ts',
  faults.map(({ name, file }) => `export { fault as ${name} } from '../${file}';`),
);
