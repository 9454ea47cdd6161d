import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import { freshCli } from '../support/cli.ts';

const common = ['--drill', '--supply', '--scenarios', '--json', '--yes'];
const commands = buildProgram().commands.filter((command) => !/^(__|completion)/.test(command.name()));

test.each([
  ['start', common],
  ['lint', ['--json', '--yes']],
  ['list', ['--scenarios', '--json']],
  ['doctor', ['--supply', '--json', '--yes']],
  ['shell', ['--drill']],
  ['blindspot', ['--json', '--yes']],
])('the help of %s shows only the common options that it uses', (name, used) => {
  const help = commands.find((command) => command.name() === name).helpInformation();
  expect(common.filter((flag) => help.includes(flag))).toEqual(used);
});

test('each command that can ask before it replaces a file shows --yes', () => {
  const helps = commands.map((command) => command.helpInformation()).filter((help) => /--(output|junit) /.test(help));
  expect(helps.length).toBeGreaterThan(4);
  for (const help of helps) expect(help).toContain('--yes');
});

test('every command has a module that runs it', async () => {
  for (const command of commands)
    expect((await import(`../../dist/src/cli/commands/${command.name()}.js`)).run).toBeTypeOf('function');
});

test('every command still accepts every common option', async () => {
  for (const command of commands)
    expect(command.options.map(({ long }) => long)).toEqual(expect.arrayContaining(common));
  for (const args of ['list --supply host --drill a --yes', '--drill a --json list'])
    expect((await freshCli()(args)).exitCode).toBe(0);
});
