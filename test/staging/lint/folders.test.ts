import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { freshCli, scratch } from '../../support/cli.ts';
import { appFiles } from '../../support/manifests.ts';

const cli = freshCli();
const [broken, healthy] = [appFiles(8080, 9090), appFiles(9090, 9090)];
const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [join(folder, name), text]));

async function filesWithFindings(cwd, ...args) {
  const { stdout, stderr } = await cli(['lint', '.', '--json', ...args], { cwd });
  expect(stderr).toBe('');
  return JSON.parse(stdout).findings.map(({ file }) => file);
}

test('two apps with the same names are linted apart, and one app in two folders together', async () => {
  expect(await filesWithFindings(scratch({ ...within('a', broken), ...within('b', healthy) }))).toEqual([
    'a/service.yaml',
  ]);
  const byKind = { 'pods/web.yaml': broken['deployment.yaml'], 'services/web.yaml': broken['service.yaml'] };
  expect(await filesWithFindings(scratch(byKind))).toEqual(['services/web.yaml']);
});

test('a folder with no pods is linted with each app', async () => {
  const ingress =
    'kind: Ingress\nmetadata: {name: web}\nspec: {defaultBackend: {service: {name: web, port: {number: 81}}}}';
  const cwd = scratch({
    ...within('staging', healthy),
    ...within('production', healthy),
    'common/ingress.yaml': ingress,
  });
  expect(await filesWithFindings(cwd)).toEqual(['common/ingress.yaml']);
});

test('.gitignore and --exclude are honoured, and other YAML and pipes are passed over', async () => {
  const cwd = scratch({
    ...Object.assign({}, ...['app', 'build', 'old', 'team/out', 'team/kept'].map((folder) => within(folder, broken))),
    '.gitignore': 'build/\r\nkept\r\n',
    'team/.gitignore': 'out\n!kept\n',
    'playbook.yml': '- hosts: {{ group }}\n  tasks: [',
    'tsconfig.json': '{ /* a comment */ }',
    'pipeline.yaml': 'kind: pipeline\nname: 1',
  });
  await execa('mkfifo', [join(cwd, 'pipe.yaml')]);
  expect(await filesWithFindings(cwd, '--exclude', './old')).toEqual(['app/service.yaml', 'team/kept/service.yaml']);
});

test('a kustomization with a remote base is named as not checked', async () => {
  const cwd = scratch({ 'kustomization.yaml': 'resources: [https://example.invalid/base]' });
  const { exitCode, stderr } = await cli('lint .', { cwd, env: { PATH: '' } });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('lint downloads nothing')]);
});
