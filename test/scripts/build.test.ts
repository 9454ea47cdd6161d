import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { root, scratch } from '../support/cli.ts';

test.each(readdirSync(join(root, 'dist/joined')).filter((name) => /^[a-z]+\.js$/.test(name)))(
  'dist/joined/%s exports all that its library does',
  async (file) => {
    const namesOf = (what) =>
      `Object.keys(await import(${JSON.stringify(what)})).filter((name) => /^\\w+$/.test(name))`;
    const modules = [basename(file, '.js'), pathToFileURL(join(root, 'dist/joined', file))];
    const input = `console.log(JSON.stringify([${modules.map(namesOf)}]))`;
    const [library, joined] = JSON.parse((await execa({ cwd: root, input })`node --input-type module`).stdout);
    expect(library).not.toEqual([]);
    expect(joined).toEqual(library);
  },
);

test.each([
  ['that npm installed', '1.0.0', ['run']],
  ['of another version', '0.9.0', ['ci', 'run']],
])('with dependencies %s, ready.js runs npm only as needed', async (_what, version, commands) => {
  const lock = (version) => JSON.stringify({ packages: { 'node_modules/a': { version } } });
  const cwd = scratch({
    ...Object.fromEntries(['tsdown.config.ts', 'src/a', 'scenarios/a', 'verifiers/a'].map((file) => [file, ''])),
    'package.json': '{"type":"module"}',
    'package-lock.json': lock('1.0.0'),
    'node_modules/.package-lock.json': lock(version),
    'scripts/ready.js': readFileSync(join(root, 'scripts/ready.js'), 'utf8'),
    'bin/npm': '#!/bin/sh\necho "$1" >>commands\nmkdir -p dist\n',
  });
  await execa(process.execPath, ['scripts/ready.js'], { cwd, env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
  expect(readFileSync(join(cwd, 'commands'), 'utf8').trim().split('\n')).toEqual(commands);
});

test('no command loads zod for a built-in scenario', async () => {
  const input = `await import('./dist/generated/faults.js'); await import('./dist/src/drill/verify/verify.js');`;
  const { stderr } = await execa({ cwd: root, input, env: { NODE_DEBUG: 'esm' } })`node --input-type module`;
  expect([/label-typo/.test(stderr), /node_modules\/zod/.test(stderr)]).toEqual([true, false]);
});

test("the pages' script has every library in it, because a browser can load no other", () => {
  const { importedFiles } = ts.preProcessFile(readFileSync(join(root, 'dist/pages/pages.js'), 'utf8'));
  expect(importedFiles).toEqual([]);
});
