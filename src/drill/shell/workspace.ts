// Each start and reset writes the workspace again. Whatever the player has changed in it is moved aside first.
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { type DrillDirectory, earlierWorkspaces } from '../../cluster/home.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import { timeForFileName } from '../../util/text.ts';

interface Written {
  /** The time at which each file was last changed, by its path. A folder has 0. */
  files: Record<string, number>;
  /** The files and folders that the player had added, and that were moved aside since the last drill became ready. */
  movedAside: { folder: string; added: string[] }[];
}

export const workspaceOf = (directory: DrillDirectory): string => join(directory.path, 'workspace');
const recordOf = (directory: DrillDirectory): string => join(directory.path, 'workspace.json');
const read = (directory: DrillDirectory): Written => readRecord(recordOf(directory)) ?? { files: {}, movedAside: [] };

/** It does not look into git's own folder, nor into a folder that is not `known`. */
function filesIn(root: string, known?: Written['files'], folder = ''): [string, number][] {
  return readdirSync(join(root, folder)).flatMap((name): [string, number][] => {
    const path = join(folder, name);
    const found = lstatSync(join(root, path));
    if (!found.isDirectory()) return [[path, found.ctimeMs]];
    const isEntered = path !== '.git' && (!known || Object.hasOwn(known, path));
    return [[path, 0], ...(isEntered ? filesIn(root, known, path) : [])];
  });
}

/** Moves everything out of the workspace, if the player has changed or added a file. Returns the folder that has it. */
export async function moveChangesAside(directory: DrillDirectory): Promise<string | undefined> {
  const [workspace, { files, movedAside }] = [workspaceOf(directory), read(directory)];
  const changed = filesIn(workspace, files).filter(([path, time]) => files[path] !== time);
  if (changed.length === 0) return undefined;
  const earlier = join(directory.path, earlierWorkspaces);
  mkdirSync(earlier, { recursive: true });
  const folder = mkdtempSync(join(earlier, `${timeForFileName()}-`));
  const added = changed.map(([path]) => path).filter((path) => !Object.hasOwn(files, path));
  await writeRecord<Written>(recordOf(directory), { files, movedAside: [...movedAside, { folder, added }] });
  for (const name of readdirSync(workspace)) renameSync(join(workspace, name), join(folder, name));
  return folder;
}

/** Call this when faultdrill has written the workspace. */
export function recordWorkspace(directory: DrillDirectory, movedAside = read(directory).movedAside): Promise<void> {
  const files = Object.fromEntries(filesIn(workspaceOf(directory)));
  return writeRecord<Written>(recordOf(directory), { files, movedAside });
}

/**
 * After a reset, the files that the player added at the top of the workspace come back. One among the manifests may be
 * the fix, so it does not. Returns a sentence for each folder in which added files remain.
 */
export async function returnNotes(directory: DrillDirectory, isReset: boolean): Promise<string[]> {
  const [workspace, { movedAside }] = [workspaceOf(directory), read(directory)];
  await recordWorkspace(directory, []);
  const exists = (path: string) => Boolean(lstatSync(path, { throwIfNoEntry: false }));
  return movedAside.flatMap(({ folder, added }) => {
    const there = added.filter((path) => exists(join(folder, path)));
    const back = there.filter((path) => isReset && !path.includes('/') && !exists(join(workspace, path)));
    for (const path of back) renameSync(join(folder, path), join(workspace, path));
    if (exists(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    return there.length > back.length ? `Files that you had added to the workspace are now in ${folder}` : [];
  });
}
