// An open shell reads its prompt's label from a file, so the prompt changes when another drill starts.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { DrillDirectory } from '../../cluster/home.ts';

export const promptFile = (directory: DrillDirectory): string => join(directory.path, 'prompt');

/** The label has no character that a shell would expand in a prompt. */
export async function writePrompt(directory: DrillDirectory, title: string): Promise<void> {
  const label = `${directory.name === 'default' ? 'drill' : directory.name}: ${title}`;
  await mkdir(directory.path, { recursive: true });
  await writeFile(promptFile(directory), `${label.replace(/[^\p{L}\p{N} :,.'-]/gu, '')}\n`);
}

export const removePrompt = (directory: DrillDirectory): Promise<void> => rm(promptFile(directory), { force: true });
