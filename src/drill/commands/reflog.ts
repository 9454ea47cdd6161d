import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from '../store/command.ts';

/**
 * What git has noted in the workspace since this time, such as a commit or a revert. That needs no shell of ours. The
 * file is only read, so no setting of the repository can run a program.
 */
export function repositoryCommands(workspace: string, since: string): Command[] {
  const file = join(workspace, '.git/logs/HEAD');
  const text = statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : '';
  return [...text.matchAll(/> (\d+) [+-]\d+\t(.{1,300})/g)]
    .map(([, seconds, line = '']) => ({ line, at: new Date(Number(seconds) * 1000 + 999).toISOString() }))
    .filter(({ at }) => at > since)
    .map(({ line, at }) => ({ at, endedAt: at, line, shown: {}, inRepository: true }));
}
