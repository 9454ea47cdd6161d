import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { messageOf } from '../../util/problem.ts';
import { withoutSecrets } from '../../util/secrets.ts';
import { timeForFileName } from '../../util/text.ts';
import { kind } from '../engine.ts';
import type { DrillDirectory } from '../home.ts';
import { clusterFolder } from '../record.ts';
import type { Tools } from '../tools.ts';

const foldersKept = 10;

/** Saves kind's output and the node's logs with secrets removed, and returns the folder. */
export async function saveFailureLogs(directory: DrillDirectory, tools: Tools, error: unknown): Promise<string> {
  const logsFolder = join(directory.home.state, 'logs');
  const folder = join(logsFolder, `${timeForFileName()}-${directory.name}`);
  const save = async (name: string, text: string) => {
    await mkdir(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
    await writeFile(join(folder, name), withoutSecrets(text));
  };
  const { stdout = '', stderr = '' } = ((error as Error).cause ?? {}) as { stdout?: string; stderr?: string };
  await save('error.txt', `${messageOf(error)}\n\n${stdout}\n${stderr}\n`);

  const exported = join(clusterFolder(directory), 'logs');
  await mkdir(exported, { recursive: true });
  // kind reports a failure if any one log is missing, and still writes the others.
  await kind(tools, ['export', 'logs', exported, '--name', directory.cluster]).catch(() => {});
  for (const entry of await readdir(exported, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const text = entry.isFile() ? await readFile(path, 'utf8') : '';
    // Skip binary files, because secrets cannot be removed from them. kind also exports systemd's journal as text.
    if (text && !text.includes('\0')) await save(relative(exported, path), text);
  }

  const ours = (await readdir(logsFolder)).filter((name) => /^\d{8}T\d{6}-/.test(name));
  for (const name of ours.sort().slice(0, -foldersKept))
    await rm(join(logsFolder, name), { recursive: true, force: true });
  return folder;
}
