import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import * as recording from '../../src/drill/record/changes.ts';
import * as verifying from '../../src/drill/verify/verify.ts';
import { ActionQueue } from '../../src/gameday/team/queue.ts';
import { apply, loadEvent, mockDrills, wait } from './support.ts';

test('actions end in the order in which they were asked for, however long each takes, and whichever fails', async () => {
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), fc.array(fc.boolean()), async (scheduler, failing) => {
      const [queue, steps] = [new ActionQueue(), []];
      const all = failing.map((fails, index) =>
        queue.run('hint', async () => {
          steps.push(index);
          await scheduler.schedule(Promise.resolve());
          steps.push(index);
          if (fails) throw new Error('It failed.');
        }),
      );
      await scheduler.waitFor(Promise.allSettled(all));
      expect([steps, queue.actions]).toEqual([failing.flatMap((_fails, index) => [index, index]), []]);
    }),
  );
});

test.each([{ action: 'reset', team: 0 }, 'end', 'next'])(
  'a verdict counts before %j, which came after its request',
  async (control) => {
    vi.useFakeTimers();
    const [drills, order] = [mockDrills(), []];
    const event = await loadEvent();
    const [team] = event.teams;
    await apply(event, 'start');
    vi.spyOn(team, 'log', 'get').mockReturnValue({ file: 'a', append() {}, read: () => [] });
    vi.spyOn(verifying, 'verify').mockImplementation(
      () => new Promise((resolve) => setTimeout(resolve, 18_000, { status: 'solved', checks: [] })),
    );
    vi.spyOn(recording, 'recordVerdict').mockImplementation(async () => void order.push('verdict'));
    for (const mock of [drills.startDrill, drills.endDrill])
      mock.mockImplementation(
        async ({ directory, name = directory.name }) => void (name.endsWith('-1') && order.push('later')),
      );

    const reports = [team.verify(), team.verify()];
    await apply(event, control);
    expect(order).toEqual([]);
    await wait(20);
    expect([order.slice(0, 2), await reports[0]]).toEqual([['verdict', 'later'], await reports[1]]);
    expect(verifying.verify).toHaveBeenCalledTimes(1);
  },
);
