import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { hasOutage } from '../../src/drill/store/outage.ts';
import { main, scratch } from '../support/cli.ts';
import { cli, directory, env, must, onCluster, remains, verdict } from '../support/cluster.ts';
import { soon } from '../support/gameday.ts';

onCluster('the menu of `play`', () => {
  test('deploys the next drill meanwhile, which counts only when it is chosen', async () => {
    const cwd = scratch({ 'course.yaml': 'name: Two\npassMark: 100\nsteps: [ingress-backend-port, label-typo]\n' });
    const tmux = async (...args) =>
      (await execa('tmux', ['-S', join(cwd, 'tmux'), ...args], { env: { ...env, SHELL: '/bin/bash' }, cwd })).stdout;
    const screen = () => tmux('capture-pane', '-p', '-J');
    const send = async (keys, shown) => {
      await tmux('send-keys', ...keys);
      await soon(screen, 180_000).toMatch(shown);
    };
    const play = `clear; ${process.execPath} ${main} play --course course.yaml; echo "ended $?"`;
    const played = async () => JSON.parse((await cli('progress --json')).stdout).drills.length;
    const isDeployed = async () =>
      hasOutage(directory) &&
      !(await execa({ reject: false })`pgrep -f ${`${main} __deploy-ahead.*ingress-backend-port`}`).stdout;
    await must('start label-typo');
    await must('down');
    const before = await played();
    await tmux('new-session', '-d', '-x', '120', '-y', '200', 'bash', '--norc');
    onTestFinished(() => tmux('kill-server').then(() => {}));

    await send([play, 'Enter'], /like to play/);
    await soon(async () => (await remains()).length).toBeGreaterThan(0);
    await send(['C-c'], /ended 0/);
    expect([await remains(), await played()]).toEqual([[], before]);

    await send([play, 'Enter'], /like to play(?!.*ended)/s);
    await soon(() => hasOutage(directory)).toBe(false);
    await soon(isDeployed, 180_000).toBe(true);
    await send(['Enter'], /to leave/);
    expect([await screen(), await verdict(), await played()]).toEqual([
      expect.not.stringContaining('Deploying'),
      'broken',
      before + 1,
    ]);

    await send(['faultdrill solve --yes --diagnosis none; exit', 'Enter'], /Debrief:.*like to play/s);
    await send(['Down', 'Enter'], /Which outage/);
    await send(['Down', 'Enter'], /Which outage.*to leave/s);
    expect([JSON.parse(await must('status --json')).scenario, await verdict()]).toEqual(['label-typo', 'broken']);
    await send(['exit', 'Enter'], /still running.*ended 0/s);
  });
});
