import { beforeAll, expect, test } from 'vitest';
import { cli, must, onCluster, remains, start, verdict } from '../support/cluster.ts';
import { killAfter, momentsOf, someOf } from '../support/kills.ts';

/** A command, how many times it is killed, about how many seconds it runs, and whether a drill is running before it. */
const commands = [
  ['setup', 10, 10, false],
  ['start label-typo', 16, 15, false],
  ['start label-typo', 26, 6, true],
  ['reset', 30, 6, true],
  ['verify', 24, 1.5, true],
  ['stop', 8, 1, true],
  ['down', 10, 2, true],
];
const moments = commands.flatMap(([command, count, seconds, withDrill]) =>
  momentsOf(`${command} ${withDrill}`, count, seconds).map((ms) => [command, ms, withDrill]),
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

  test.each(someOf(moments))('%s, after %i ms (with a drill: %s)', async (command, ms, withDrill) => {
    if (!withDrill) await must('down');
    else if ((await cli('status')).failed) await must('start label-typo');
    // Scaling leads to a fast reset, and a new binding leads to a full reset.
    if (command === 'reset')
      await must(
        `kubectl -- ${ms % 2 ? 'scale deployment catalog --replicas 1' : `create rolebinding extra-${ms} --clusterrole view --user extra`}`,
      );

    await killAfter(cli(command), ms);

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
