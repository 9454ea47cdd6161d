import { cohortOf } from '../../course/cohort/cohort.ts';
import { readExports } from '../../course/cohort/exports.ts';
import { cohortCsv, cohortHtml } from '../../course/cohort/report.ts';
import { toJson } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { cohortText } from '../output/cohort.ts';
import { exportReport } from '../output/export.ts';

export async function run(context: CommandContext, files: string[]): Promise<void> {
  await exportReport(
    context,
    { text: cohortText, csv: cohortCsv, html: cohortHtml, json: toJson },
    cohortOf(readExports(files)),
  );
}
