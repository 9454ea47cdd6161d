import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DrillLog } from '../../src/drill/store/log.ts';
import { cliWith, scratch } from '../support/cli.ts';
import { happened, jsonLines } from '../support/drills.ts';

const [started] = happened.opening('Où est le café ?');
const events = [started, happened.hint(5, 1), happened.verified(9, 'broken'), happened.verified(20, 'solved')];

test('a log that is truncated at any byte keeps its complete events, and accepts new ones', () => {
  const log = new DrillLog(join(scratch(), 'a.jsonl'));
  const bytes = Buffer.from(jsonLines(events));
  fc.assert(
    fc.property(fc.integer({ min: bytes.indexOf('\n'), max: bytes.length }), (length) => {
      writeFileSync(log.file, bytes.subarray(0, length));
      const whole = events.slice(0, String(bytes.subarray(0, length + 1)).split('\n').length - 1);
      expect(log.read()).toEqual(whole);
      log.append({ type: 'stopped' });
      expect(log.read()).toMatchObject([...whole, { type: 'stopped' }]);
    }),
  );
});

test('a log with CRLF and a BOM reads the same', () => {
  const folder = scratch({ 'a.jsonl': `\ufeff${jsonLines(events).replaceAll('\n', '\r\n')}` });
  expect(new DrillLog(join(folder, 'a.jsonl')).read()).toEqual(events);
});

test('a log in a newer format is refused and left unchanged, and other logs are still listed', async () => {
  const newer = jsonLines([{ ...started, format: 99 }]);
  const home = scratch({
    'history/new.jsonl': newer,
    'history/old.jsonl': jsonLines([...happened.opening(), events[3]]),
  });
  const file = join(home, 'history/new.jsonl');
  expect(() => new DrillLog(file).append({ type: 'stopped' })).toThrow('newer faultdrill');
  const { exitCode, stdout, stderr } = await cliWith({ FAULTDRILL_HOME: home })('progress --json');
  expect([exitCode, JSON.parse(stdout).drills.length]).toEqual([2, 1]);
  expect(stderr).toContain('Upgrade faultdrill');
  expect(readFileSync(file, 'utf8')).toBe(newer);
});
