// `faultdrill stop` asks a command that is still starting a drill to end, through a file.
import { statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { DrillDirectory } from '../../cluster/home.ts';

const fileOf = (directory: DrillDirectory): string => join(directory.path, 'stop-request');
const requestedAt = (directory: DrillDirectory) => statSync(fileOf(directory), { throwIfNoEntry: false })?.mtimeMs;

export async function whileRequestingStop<T>(directory: DrillDirectory, work: () => Promise<T>): Promise<T> {
  await writeFile(fileOf(directory), '');
  return work().finally(() => rm(fileOf(directory), { force: true }));
}

/** Calls `onStop` if a stop is requested while `work` runs. A request that a killed command left is ignored. */
export async function watchingForStop<T>(
  directory: DrillDirectory,
  onStop: (() => void) | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const old = requestedAt(directory);
  const timer = onStop && setInterval(() => [undefined, old].includes(requestedAt(directory)) || onStop(), 200);
  return work().finally(() => clearInterval(timer));
}
