import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { UsageProblem } from './problem.ts';

const format = 1;

export function refuseNewer(file: string, found: number, known: number): void {
  if (found <= known) return;
  throw new UsageProblem(
    `${file} was written by a newer faultdrill (format ${found}; this one reads up to ${known}). The file was not changed.`,
    'Upgrade faultdrill, or set FAULTDRILL_HOME to another folder.',
  );
}

/** Returns undefined if the file is missing or damaged. Use this only for data that can be created again. */
export function readRecord<T>(file: string): T | undefined {
  if (!existsSync(file)) return undefined;
  let stored: { format: number; record: T };
  try {
    stored = JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
  refuseNewer(file, stored?.format ?? 0, format);
  return stored?.record;
}

export async function writeRecord<T>(file: string, record: T): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  // Imported here, so that read-only commands start faster.
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await writeFileAtomic(file, JSON.stringify({ format, record }), { mode: 0o600 });
}
