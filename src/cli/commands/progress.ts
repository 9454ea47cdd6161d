import { openCatalogue } from '../../catalogue/catalogue.ts';
import { progressCsv, progressMarkdown } from '../../debrief/progress-report.ts';
import { exit } from '../../util/problem.ts';
import { toJson } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { learningText } from '../output/learning.ts';
import { readLearning } from './shared/learning.ts';

export async function run(context: CommandContext): Promise<number> {
  const { unread, ...learning } = readLearning(context, await openCatalogue(context.options.scenarios));
  await exportReport(context, {
    text: () => learningText(learning),
    md: () => progressMarkdown(learning),
    csv: () => progressCsv(learning),
    json: () => toJson(learning),
  });
  return unread > 0 ? exit.usage : exit.ok;
}
