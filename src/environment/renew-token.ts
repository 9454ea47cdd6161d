import type { DrillDirectory } from '../cluster/home.ts';
import { readTeamNamespace } from './namespace/record.ts';

/** Gives the player of a drill on a shared cluster a new token, if theirs expires soon. On kind it loads nothing. */
export async function renewToken(directory: DrillDirectory): Promise<void> {
  if (!readTeamNamespace(directory)) return;
  await (await (await import('./open.ts')).openEnvironment(directory))?.renewToken?.();
}
