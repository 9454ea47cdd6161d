// The one file of a shared folder that stays on this machine. git ignores it.
import { existsSync, readFileSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readRecord, writeRecord } from '../util/stored.ts';

export const privateName = 'private.json';

/** A text that means nothing without the private file begins with this. */
export const privatePrefix = 'faultdrill-private-';

export interface Private {
  /** For each text of the shared files that stands for another: that other one. */
  texts: Record<string, string>;
  /** Set if `texts` has the real value of every secret. */
  isReal?: boolean;
  /** A digest of the user's files and of what `adopt` made of them. While it is the same, they are not written again. */
  source?: string;
  /** Set by `adopt --allow-network`. It is here so that it does not speak for a colleague. */
  allowNetwork?: boolean;
}

export const readPrivate = (folder: string): Private => ({
  texts: {},
  ...readRecord<Private>(join(folder, privateName)),
});

/** `others` are further files of the folder that git must ignore. */
export async function writePrivate(folder: string, record: Private, others: string[] = []): Promise<void> {
  const file = join(folder, '.gitignore');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  // A command that is killed while it writes the file leaves one whose name begins the same.
  const wanted = [`/${privateName}*`, ...others.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`)];
  const missing = wanted.filter((line) => !text.split(/\r?\n/).includes(line));
  if (missing.length > 0) await appendFile(file, `${/[^\n]$/.test(text) ? '\n' : ''}${missing.join('\n')}\n`);
  await writeRecord(join(folder, privateName), record);
}
