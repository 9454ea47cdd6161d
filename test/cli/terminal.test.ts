import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { onPath } from '../../src/util/run.ts';
import { freshCli, main, scratch } from '../support/cli.ts';

const has = (...programs) => Boolean(process.env.CI) || programs.every((name) => onPath(name));

/** Runs a command in an 80-column terminal. */
async function inTerminal(command, work, env = {}) {
  const folder = scratch({ faultdrill: `#!/bin/sh\nexec ${process.execPath} ${main} "$@"`, 'manifests/a.yaml': '' });
  const variables = {
    HOME: folder,
    FAULTDRILL_HOME: folder,
    PATH: `${folder}:${process.env.PATH}`,
    CI: undefined,
    FORCE_COLOR: undefined,

    NO_COLOR: undefined,
    ...env,
  };
  const tmux = async (...args) =>
    (await execa('tmux', ['-S', join(folder, 'tmux'), ...args], { env: variables, cwd: folder })).stdout;
  await tmux('new-session', '-d', '-x', '80', '-y', '200', 'sh', '-c', command);
  try {
    return await work(tmux, (...flags) => expect.poll(() => tmux('capture-pane', '-p', ...flags), { timeout: 20_000 }));
  } finally {
    await tmux('kill-server');
  }
}

for (const [shell, load] of [
  ['bash --norc', 'source <(faultdrill completion bash)'],
  ['zsh -f', 'autoload -U compinit; compinit -u; source <(faultdrill completion zsh)'],
  ['fish --no-config', 'faultdrill completion fish | source'],
]) {
  test.runIf(has('tmux', shell.split(' ')[0]))(`${shell} completes commands, scenarios, options and files`, () =>
    inTerminal(shell, async (tmux, screen) => {
      await tmux('send-keys', `${load}; echo loa''ded`, 'Enter');
      await screen().toContain('loaded');
      for (const [typed, shown] of [
        ['faultdrill star', 'start'],
        ['stale-t', 'stale-target-port'],
        ['--sup', '--supply'],
        ['emb', 'embedded'],
        ['--kubeconfig mani', 'manifests/'],
      ]) {
        await tmux('send-keys', '--', typed, 'Tab');
        await screen('-J').toContain(shown);
      }
    }),
  );
}

test.runIf(has('tmux'))('at 80 columns no line runs over, and NO_COLOR takes the colour away', async () => {
  const command =
    'for c in --help "check --help" list progress doctor "start nope"; do faultdrill $c; done; echo THE-END; sleep 60';
  const shown = (env) =>
    inTerminal(
      command,
      async (tmux, screen) => {
        await screen().toContain('THE-END');
        return {
          lines: (await tmux('capture-pane', '-p', '-J', '-S', '-')).split('\n'),
          styled: await tmux('capture-pane', '-p', '-e'),
        };
      },
      env,
    );
  const [usual, plain] = [await shown({}), await shown({ NO_COLOR: '1' })];
  expect(usual.lines.filter((line) => line.trimEnd().length > 80)).toEqual([]);
  expect([usual.styled.includes('\x1b['), plain.styled.includes('\x1b[')]).toEqual([true, false]);
});

test('a pipe gets no escapes', async () => {
  expect((await freshCli()('doctor')).all).not.toContain('\x1b');
});
