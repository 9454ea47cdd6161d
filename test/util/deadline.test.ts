import { afterEach, expect, test, vi } from 'vitest';
import { timeoutScale } from '../../src/util/deadline.ts';
import { waitFor } from '../../src/util/poll.ts';
import { run } from '../../src/util/run.ts';
import { freshCli } from '../support/cli.ts';

afterEach(() => vi.unstubAllEnvs());

test('FAULTDRILL_TIMEOUT_SCALE multiplies the timeouts of both waits and programs', async () => {
  vi.stubEnv('FAULTDRILL_TIMEOUT_SCALE', '100');
  await expect(waitFor('nothing', async () => 'never', 0.01, 1)).rejects.toThrow('after 1 s');
  await expect(run('sleep', ['30'], { seconds: 0.01 })).rejects.toThrow('did not finish in 1 s');
});

test('a scale that is not a number from 1 to 100 is rejected', async () => {
  expect(['', ' 2 ', '1.5'].map((text) => timeoutScale(text))).toEqual([1, 2, 1.5]);
  for (const text of ['0', '0.5', '1,5', '3x', '101']) expect(() => timeoutScale(text)).toThrow('from 1 to 100');
  expect((await freshCli()('status', { env: { FAULTDRILL_TIMEOUT_SCALE: 'slow' } })).stderr).toContain('is "slow"');
});
