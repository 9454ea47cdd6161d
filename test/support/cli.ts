import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterAll } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const main = join(root, 'dist/src/cli/main.js');

const folders = [];
afterAll(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A folder that goes when the test file ends, with these files in it. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'faultdrill-test-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o755 });
  }
  return folder;
}

/** Returns a function that runs the built command. A failure is a result. */
export function cliWith(env, program = main) {
  return (args, options = {}) =>
    execa(process.execPath, [program, ...(Array.isArray(args) ? args : args.split(' '))], {
      reject: false,
      all: true,
      ...(options.input === undefined && { stdin: 'ignore' }),
      ...options,
      env: { FAULTDRILL_DRILL: '', FAULTDRILL_SCENARIOS: '', ...env, ...options.env },
    });
}

/** On a home of its own, in which nothing has been played, and out of reach of the developer's own clusters. */
export const freshCli = () =>
  cliWith({ FAULTDRILL_HOME: scratch(), FAULTDRILL_CACHE: scratch(), KUBECONFIG: join(scratch(), 'none') });
