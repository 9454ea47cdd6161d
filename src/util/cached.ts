import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { locked } from './lock.ts';

/**
 * Returns `folder`, and calls `fill` to build it if it is missing. An interrupted build is never used, because `fill`
 * writes to a draft folder that is renamed at the end.
 */
export async function cached(folder: string, fill: (draft: string) => Promise<void>): Promise<string> {
  if (existsSync(folder)) return folder;
  return locked(folder, `building ${basename(folder)}`, 1800, async () => {
    if (existsSync(folder)) return folder;
    const draft = `${folder}.draft`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true });
    try {
      await fill(draft);
      await rename(draft, folder);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
    return folder;
  });
}
