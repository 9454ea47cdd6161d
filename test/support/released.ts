import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './cli.ts';

/** The path of something that a release wrote. Copy it before you give it to a command, which may change it. */
export const released = (path, release = '0fd2653') => join(root, 'test/fixtures', release, path);

export const releasedJson = (path, release) => JSON.parse(readFileSync(released(path, release), 'utf8'));

/** The journal of the `blindspot --in-place` run that was killed. */
export const journalPath = 'undo/5f7a661b.json';
