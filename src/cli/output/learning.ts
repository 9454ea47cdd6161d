import type { Learning } from '../../debrief/learning.ts';
import { stepCells, stepColumns } from '../../debrief/progress-report.ts';
import { paint, prose, table } from './print.ts';

/** The text report of `faultdrill progress`. */
export function learningText({ tracks, drills, next }: Learning): string {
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
    prose(`Next: "${next.title}". Run \`faultdrill play\` to start it.`),
  ].join('\n\n');
}
