import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { refuseInExam } from '../../course/exam/rules.ts';
import { readAnswersSeen, recordAnswerSeen } from '../../debrief/answers-seen.ts';
import { debriefOf } from '../../debrief/debrief.ts';
import { recordActivity } from '../../drill/record/activity.ts';
import { promptFile } from '../../drill/shell/prompt.ts';
import { historyFolder, latestLog, noDrill } from '../../drill/store/current.ts';
import { DrillLog, logIdOf } from '../../drill/store/log.ts';
import { type Problem, UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { debriefFormats } from '../output/debrief.ts';
import { exportReport } from '../output/export.ts';
import { askForDiagnosis } from './shared/diagnosis.ts';

export async function run(context: CommandContext, id?: string): Promise<void> {
  const log = id ? findLog(context, id) : latestLog(context.directory);
  if (!log) throw noLatestDrill(context);
  if (!id) await recordActivity(context.directory);
  const { home } = context;
  refuseInExam(home, log.read()[0], 'debrief');
  // The log of a colleague, or of a team at a game day, is only read.
  const isOwn = dirname(resolve(log.file)) === historyFolder(home);
  if (isOwn) await askForDiagnosis(context, log, debriefOf('', log.read()).over);
  const debrief = debriefOf(logIdOf(log), log.read());
  if (debrief.layers.length > 0 && !readAnswersSeen(home).some((seen) => seen.id === debrief.id))
    recordAnswerSeen(home, debrief);
  await exportReport(context, debriefFormats, debrief);
}

function noLatestDrill({ home, directory }: CommandContext): Problem {
  if (existsSync(promptFile(directory))) return noDrill(directory);
  if (!existsSync(historyFolder(home)) || readdirSync(historyFolder(home)).length === 0)
    return new UsageProblem('No drill has been played yet.', 'Start one with `faultdrill play`.');
  return new UsageProblem(
    `${directory.path} has no record of its last drill.`,
    'Give an id from `faultdrill progress`: `faultdrill debrief ID`.',
  );
}

function findLog({ home }: CommandContext, id: string): DrillLog {
  const file = id.endsWith('.jsonl') ? id : join(historyFolder(home), `${id}.jsonl`);
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return new DrillLog(file);
  throw new UsageProblem(
    `There is no drill "${id}".`,
    'Give an id from `faultdrill progress`, or the path of a .jsonl log.',
  );
}
