import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { debriefOf } from '../../debrief/debrief.ts';
import { debriefHtml } from '../../debrief/html.ts';
import { debriefMarkdown } from '../../debrief/markdown.ts';
import { historyFolder, latestLog } from '../../drill/current.ts';
import { harvest } from '../../drill/harvest.ts';
import { DrillLog } from '../../drill/log.ts';
import { exit, Problem } from '../../kit/problem.ts';
import { toJson } from '../../kit/text.ts';
import type { Context } from '../context.ts';
import { debriefText } from '../debrief-text.ts';
import { exportReport } from '../export.ts';

export async function run(context: Context, id?: string): Promise<void> {
  const log = id ? findLog(context, id) : latestLog(context.slot);
  if (!log) throw new Problem('No drill has been played yet.', 'Start one with `faultdrill play`.', exit.usage);
  if (!id) await harvest(context.slot);
  const debrief = debriefOf(basename(log.file, '.jsonl'), log.read());
  await exportReport(context, {
    text: () => debriefText(debrief),
    md: () => debriefMarkdown(debrief),
    html: () => debriefHtml(debrief),
    json: () => toJson(debrief),
  });
}

function findLog({ home }: Context, id: string): DrillLog {
  const file = id.endsWith('.jsonl') ? id : join(historyFolder(home), `${id}.jsonl`);
  if (existsSync(file)) return new DrillLog(file);
  throw new Problem(
    `There is no drill "${id}".`,
    '`faultdrill progress` lists the recent ones, and a path to a .jsonl log works too.',
    exit.usage,
  );
}
