import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isOutageWhole } from '../../src/drill/store/outage.ts';
import { main, scratch } from '../support/cli.ts';
import { cli, directory, env, must, onCluster, remains, verdict } from '../support/cluster.ts';
import { soon } from '../support/gameday.ts';
import { openTmux } from '../support/tmux.ts';

onCluster('the menu of `play`', () => {
  test('deploys the next drill meanwhile, which counts only when it is chosen', async () => {
    const cwd = scratch({ 'course.yaml': 'name: Two\npassMark: 100\nsteps: [ingress-backend-port, label-typo]\n' });
    const play = `clear; ${process.execPath} ${main} play --course course.yaml; echo "ended $?"`;
    const played = async () => JSON.parse((await cli('progress --json')).stdout).drills.length;
    const isDeployed = async () =>
      isOutageWhole(directory) &&
      !(await execa({ reject: false })`pgrep -f ${`${main} __deploy-ahead.*ingress-backend-port`}`).stdout;
    await must('start label-typo');
    await must('down');
    const before = await played();
    const { screen, send } = await openTmux(cwd, env);

    await send([play, 'Enter'], /like to play/);
    await soon(async () => (await remains()).length).toBeGreaterThan(0);
    await send(['C-c'], /ended 0/);
    expect([await remains(), await played()]).toEqual([[], before]);

    await send([play, 'Enter'], /like to play(?!.*ended)/s);
    await soon(() => isOutageWhole(directory)).toBe(false);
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
    await send(['basename "$PWD"', 'Enter'], /^workspace$/m);
    await send(['exit', 'Enter'], /still running.*ended 0/s);
  });
});
