import { openCatalogue } from '../../catalogue/catalogue.ts';
import type { Learning } from '../../debrief/learning.ts';
import { progressCsv, progressMarkdown, stepCells, stepColumns } from '../../debrief/progress-report.ts';
import { exit } from '../../util/problem.ts';
import { toJson } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { paint, prose, table } from '../output/print.ts';
import { learningIn } from './shared/learning.ts';

export async function run(context: CommandContext): Promise<number> {
  const { unread, ...learning } = learningIn(context, await openCatalogue(context.options.scenarios));
  await exportReport(context, {
    text: () => text(learning),
    md: () => progressMarkdown(learning),
    csv: () => progressCsv(learning),
    json: () => toJson(learning),
  });
  return unread > 0 ? exit.usage : exit.ok;
}

function text({ tracks, drills, next }: Learning): string {
  const sections = tracks.map(({ title, solved, steps }) => {
    const heading = paint('bold', `${title}: ${solved} of ${steps.length} solved`);
    return steps.some(({ attempts }) => attempts > 0)
      ? `${heading}\n${table([stepColumns, ...steps.map(stepCells)])}`
      : heading;
  });
  const recent = drills.slice(-5).map(({ id, outcome, title }) => [id, outcome, title]);
  return [
    ...sections,
    ...(recent.length > 0
      ? [`${paint('bold', 'Recent drills')}, for \`faultdrill debrief ID\`\n${table(recent)}`]
      : []),
    prose(`Next: "${next.title}". \`faultdrill play\` offers it.`),
  ].join('\n\n');
}
