import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './cli.ts';

/** The path of something that the first release wrote. Copy it before you give it to a command, which may change it. */
export const released = (path) => join(root, 'test/fixtures/0fd2653', path);

export const releasedJson = (path) => JSON.parse(readFileSync(released(path), 'utf8'));

/** The journal of the `blindspot --in-place` run that was killed. */
export const journalPath = 'undo/5f7a661b.json';
