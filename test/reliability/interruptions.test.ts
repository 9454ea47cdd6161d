import { setTimeout as pause } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { drawFrom } from '../../src/api/random.ts';
import { cli, must, onCluster, remains, seed, share, start, verdict } from '../support/cluster.ts';

/** A command, how many times it is killed, about how many seconds it runs, and whether a drill is running before it. */
const commands = [
  ['setup', 6, 14, false],
  ['start label-typo', 8, 20, false],
  ['start label-typo', 10, 6, true],
  ['reset', 12, 6, true],
  ['verify', 8, 1.5, true],
  ['down', 6, 2, true],
];
const draw = drawFrom(seed + 1);
const moments = commands.flatMap(([command, count, seconds, withDrill]) =>
  Array.from({ length: count }, (_each, index) => [
    command,
    draw.number(`${command} ${withDrill} ${index}`, 0, 100, seconds * 1000),
    withDrill,
  ]),
);

const solvedDrills = async () =>
  JSON.parse(await must('progress --json')).drills.filter(({ outcome }) => outcome === 'solved');

onCluster('SIGKILL', () => {
  let progress;
  beforeAll(async () => {
    await start('label-typo');
    await must('kubectl -- set selector service catalog app=catalog');
    expect(await verdict()).toBe('solved');
    progress = await solvedDrills();
    await must('start label-typo');
  });

  test.each(share(moments))('%s, after %i ms (with a drill: %s)', async (command, ms, withDrill) => {
    if (!withDrill) await must('down');
    else if ((await cli('status')).failed) await must('start label-typo');
    // Scaling leads to a fast reset, and a new ConfigMap leads to a full reset.
    if (command === 'reset')
      await must(`kubectl -- ${ms % 2 ? 'scale deployment catalog --replicas 1' : `create configmap extra-${ms}`}`);

    const running = cli(command);
    await pause(ms);
    running.kill('SIGKILL');
    await running;

    const { exitCode, all } = await cli('verify');
    if (exitCode === 1) expect(all).toContain('no ready endpoints');
    else {
      const advice = /faultdrill (reset|play)/.exec(all)?.[1];
      expect([exitCode, advice], all).toEqual([expect.toBeOneOf([2, 3]), expect.any(String)]);
      // Half of the cases without a drill skip this, so that `down` must remove a partly created cluster.
      if (withDrill || ms % 2) {
        await must(advice === 'play' ? 'play label-typo' : 'reset');
        expect(await verdict()).toBe('broken');
      }
    }
    expect(await solvedDrills()).toEqual(progress);
    if (withDrill && command !== 'down') return;
    await must('down');
    expect(await remains()).toEqual([]);
  });
});
