import { once } from 'node:events';
import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test, vi } from 'vitest';
import { isHeld, LockedProblem, locked } from '../../src/util/lock.ts';
import { root, scratch } from '../support/cli.ts';

// With this scale, a lock expires after 12 s.
vi.stubEnv('FAULTDRILL_TIMEOUT_SCALE', '1');

const holders = [];
afterAll(() => {
  for (const holder of holders) holder.kill('SIGKILL');
});

const newPath = () => join(scratch(), 'new-folder', 'drill');
const tryNow = (path, work = async () => 'done') => locked(path, 'the test', 0, work);

/** Starts another process that holds a new lock. */
async function startHolder() {
  const path = newPath();
  const program = join(root, 'test/support/lock-holder.ts');
  const holder = execa(process.execPath, ['--import', 'jiti/register', program, path], { cwd: root, reject: false });
  holders.push(holder);
  await Promise.race([once(holder.stdout, 'data'), holder.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  return { path, holder };
}

/** Returns the path of a lock whose holder was killed, as it would be after this many seconds. */
async function killedAgo(seconds) {
  const { path, holder } = await startHolder();
  holder.kill('SIGKILL');
  await holder;
  const then = new Date(Date.now() - seconds * 1000);
  utimesSync(`${path}.lock`, then, then);
  return path;
}

test.concurrent('the lock is released after a result and after an error', async () => {
  const path = newPath();
  expect(await tryNow(path)).toBe('done');
  await expect(tryNow(path, () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect([await isHeld(path), existsSync(`${path}.lock`)]).toEqual([false, false]);
});

test.concurrent("a killed holder's lock is taken, even if the first release noted a process id that is in use again", async () => {
  const path = await killedAgo(5);
  writeFileSync(`${path}.holder`, JSON.stringify({ format: 1, record: { pid: process.ppid, doing: 'serving' } }));
  expect([await isHeld(path), await tryNow(path)]).toEqual([false, 'done']);
});

test.concurrent('while the holder runs, another command is refused, and other locks are free', async () => {
  const [{ path }, work] = [await startHolder(), vi.fn()];
  const [held, error] = await Promise.all([isHeld(path), tryNow(path, work).catch((error) => error)]);
  expect([held, error.constructor, error.status, work.mock.calls]).toEqual([true, LockedProblem, 2, []]);
  expect(error.message).toBe('Another faultdrill command is running here, so the test cannot begin.');
  expect(await tryNow(`${path}-2`)).toBe('done');
});

test.concurrent('a waiter runs only after the holder has finished', async () => {
  const { path, holder } = await startHolder();
  const waiter = locked(path, 'the test', 60, async () => holder.stdin.writableEnded);
  // Each call returns at the holder's next refresh, so a waiter that ignored its 60 s would have given up by now.
  expect([await isHeld(path), await isHeld(path)]).toEqual([true, true]);
  holder.stdin.end();
  expect([await waiter, (await holder).exitCode]).toEqual([true, 0]);
});

test.concurrent('a holder that gets Ctrl-C releases the lock', async () => {
  const { path, holder } = await startHolder();
  holder.kill('SIGINT');
  await holder;
  expect(existsSync(`${path}.lock`)).toBe(false);
});

test.concurrent('the expired lock of a killed holder is not held, and is taken over', async () => {
  const path = await killedAgo(60);
  expect([await isHeld(path), await tryNow(path)]).toEqual([false, 'done']);
});

test.concurrent("a command that does not wait for a running holder still waits for a killed holder's lock to expire", async () => {
  const path = await killedAgo(11);
  expect(await tryNow(path)).toBe('done');
});

test.concurrent('a holder whose lock was taken over while it was suspended does not crash, and leaves the new lock', async () => {
  const { path, holder } = await startHolder();
  holder.kill('SIGSTOP');
  // The signal takes effect a moment later, and until then the holder may refresh the lock.
  const isStopped = async () => expect((await execa`ps -o stat= -p ${holder.pid}`).stdout).toContain('T');
  await vi.waitFor(isStopped, { timeout: 20_000 });
  utimesSync(`${path}.lock`, 0, 0);
  await tryNow(path, async () => {
    holder.kill('SIGCONT');
    expect([await isHeld(path), await isHeld(path)]).toEqual([true, true]);
    holder.stdin.end();
    expect([(await holder).exitCode, existsSync(`${path}.lock`)]).toEqual([0, true]);
  });
});
