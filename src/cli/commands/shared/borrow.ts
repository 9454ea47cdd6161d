// `adopt` and `prove` work in a drill's directory, which may be one that a person plays in.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { type DrillDirectory, drillDirectory } from '../../../cluster/home.ts';
import { refuseOtherDrill } from '../../../course/exam/rules.ts';
import { moveChangesAside, workspaceOf } from '../../../drill/shell/workspace.ts';
import { latestLog, lockOf, openLog } from '../../../drill/store/current.ts';
import { locked } from '../../../util/lock.ts';
import type { CommandContext } from '../../context.ts';
import { prose } from '../../output/print.ts';
import { requireYes } from '../../prompts/confirm.ts';

/** The directory with this name, for drills that nobody plays. Their logs do not count towards the user's progress. */
export function unattendedDirectory({ home }: CommandContext, name: string): DrillDirectory {
  const base = drillDirectory(home, name);
  return { ...base, history: join(base.path, 'history'), unattended: true };
}

function isPlayed(directory: DrillDirectory): boolean {
  const log = latestLog(directory);
  return log ? !log.file.startsWith(directory.path + sep) : existsSync(join(directory.path, 'workspace.json'));
}

/** Refuses during an exam, and asks before a person's drill is ended. */
export async function askToBorrow(context: CommandContext, directory: DrillDirectory): Promise<void> {
  refuseOtherDrill(directory);
  if (isPlayed(directory) && openLog(directory))
    await requireYes(context, {
      situation: `The drill "${directory.name}" is being played, and \`${context.command}\` would end it.`,
      question: 'End it? Your notes are kept.',
      next: 'Give --drill another name, or add --yes to end that drill. Your notes are kept.',
    });
}

/** Moves a person's notes to safety. Call it when the input has been read, so that a mistake leaves their drill whole. */
export async function keepNotes(directory: DrillDirectory): Promise<void> {
  if (!isPlayed(directory) || !existsSync(workspaceOf(directory))) return;
  const folder = await locked(lockOf(directory), 'keeping your notes', 0, () => moveChangesAside(directory));
  if (folder) console.error(prose(`What you had changed in the workspace is now in ${folder}`));
}
