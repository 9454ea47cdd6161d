import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import * as stored from '../../src/util/stored.ts';
import { apply, fakeDrill, file, kill, loadEvent, mockDrills, round, savedState, wait } from './support.ts';

let drills;
beforeEach(() => {
  vi.useFakeTimers();
  drills = mockDrills();
});

const oneMinute = { ...file, rounds: [round('first', 1)] };
const extend = (minutes) => ({ action: 'extend', minutes });
const clockOf = ({ state: { phase }, elapsed, seconds }) => ({ phase, elapsed, seconds });
const slowSetUp = (seconds) => () => new Promise((resolve) => setTimeout(resolve, seconds * 1000, fakeDrill()));

async function runningFor(seconds) {
  const event = await loadEvent(oneMinute);
  await apply(event, 'start');
  await wait(seconds);
  return event;
}

test('the clock runs only after the round has started', async () => {
  const event = await loadEvent(oneMinute);
  await wait(100);
  expect(clockOf(event)).toEqual({ phase: 'ready', elapsed: 0, seconds: 60 });
  await apply(event, 'start');
  await wait(12.5);
  expect(clockOf(event)).toEqual({ phase: 'running', elapsed: 12.5, seconds: 60 });
});

test('a pause stops the clock, and start continues from the same time', async () => {
  const event = await runningFor(10.5);
  await apply(event, 'pause');
  await wait(100);
  expect(event.elapsed).toBe(10.5);
  await apply(event, 'start');
  await wait(5);
  expect(event.elapsed).toBe(15.5);
});

test('ending the round stops the clock', async () => {
  const event = await runningFor(10);
  await apply(event, 'end');
  await wait(100);
  expect(clockOf(event)).toEqual({ phase: 'ended', elapsed: 10, seconds: 60 });
});

test("a change of the machine's date does not move the clock", async () => {
  const event = await runningFor(10);
  vi.setSystemTime(Date.now() + 3_600_000);
  await wait(1);
  expect(event.elapsed).toBe(11);
});

test('extensions add up, and do not resume a round that the facilitator paused', async () => {
  const event = await runningFor(10);
  await apply(event, extend(1), 'pause', extend(0.5));
  expect(clockOf(event)).toEqual({ phase: 'paused', elapsed: 10, seconds: 150 });
});

test('when time runs out, the round pauses and cannot be started', async () => {
  const event = await runningFor(59);
  expect(event.isRunning).toBe(true);
  await wait(100);
  expect(clockOf(event)).toEqual({ phase: 'paused', elapsed: 60, seconds: 60 });
  expect(savedState()).toMatchObject({ phase: 'paused', elapsed: 60 });
  await expect(apply(event, 'start')).rejects.toThrow('Time is up.');
});

test('an extension after time has run out resumes the round with all of the added time', async () => {
  const event = await runningFor(200);
  await apply(event, extend(1));
  await wait(15);
  expect(clockOf(event)).toEqual({ phase: 'running', elapsed: 75, seconds: 120 });
});

test('the round continues while its state cannot be saved', async () => {
  const event = await runningFor(10);
  stored.writeRecord.mockRejectedValueOnce(new Error('ENOSPC'));
  await wait(1);
  expect([event.elapsed, savedState().elapsed]).toEqual([11, 10]);
  await wait(1);
  expect(savedState().elapsed).toBe(12);
});

test('the clock stands still while there is no server, and loses less than a second', async () => {
  await runningFor(20.5);
  await kill(3600);
  const event = await loadEvent(oneMinute, savedState());
  expect(clockOf(event)).toEqual({ phase: 'running', elapsed: 20, seconds: 60 });
  await wait(5);
  expect(event.elapsed).toBe(25);
});

test("the clock stands still while every team's drill is being created again", async () => {
  await runningFor(20);
  await kill();
  drills.startDrill.mockImplementation(slowSetUp(30));
  const loading = loadEvent(oneMinute, savedState());
  await wait(35);
  expect((await loading).elapsed).toBe(25);
});

test('the clock does not wait for one lost drill if another team can play', async () => {
  await runningFor(20);
  await kill();
  drills.reconnect.mockResolvedValueOnce(fakeDrill());
  drills.startDrill.mockImplementation(slowSetUp(30));
  const loading = loadEvent(oneMinute, savedState());
  await wait(35);
  expect((await loading).elapsed).toBe(55);
});

test('after any controls, waits and restarts, the clock shows the time that the round has run', async () => {
  const step = fc.oneof(
    fc.constantFrom('start', 'start', 'pause', 'extend', 'restart'),
    fc.integer({ min: 1, max: 70 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      await kill();
      let event = await runningFor(0);
      const model = { phase: 'running', elapsed: 0, seconds: 60 };
      for (const each of steps) {
        const isTimeUp = model.elapsed === model.seconds;
        if (typeof each === 'number') {
          await wait(each);
          if (model.phase === 'running') model.elapsed = Math.min(model.elapsed + each, model.seconds);
          if (model.elapsed === model.seconds) model.phase = 'paused';
        } else if (each === 'restart') {
          await event.save();
          await kill(500);
          event = await loadEvent(oneMinute, savedState());
        } else if (each === 'extend') {
          await apply(event, extend(0.5));
          model.seconds += 30;
          if (isTimeUp) model.phase = 'running';
        } else {
          await apply(event, each).catch(() => {});
          model.phase = each === 'start' && !isTimeUp ? 'running' : 'paused';
        }
        expect(clockOf(event)).toEqual(model);
      }
    }),
  );
});

test("every resume is logged, so that a debrief's times leave out the pauses", async () => {
  const event = await runningFor(10);
  const logged = [];
  drills.logClock.mockImplementation(() => logged.push(event.elapsed));
  await apply(event, 'pause', 'start');
  await wait(200);
  await apply(event, extend(1));
  expect(logged).toEqual([10, 10, 60, 60]);
});
