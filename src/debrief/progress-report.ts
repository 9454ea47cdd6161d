import { clock } from '../util/text.ts';
import { csvCell, markdown, markdownTable } from './escape.ts';
import type { Learning, TrackStep } from './learning.ts';
import { scoreRule } from './score.ts';

export const stepColumns = ['Result', 'Score', 'Time', 'Hints', 'Tries', 'Drill'];

export function stepCells({ title, attempts, best }: TrackStep): string[] {
  if (!best) return ['-', '', '', '', '', title];
  const time = best.solvedSeconds === null ? '' : clock(best.solvedSeconds);
  const drill = best.deductions ? `${title} (${best.deductions})` : title;
  return [best.outcome, String(best.score ?? ''), time, String(best.hintsUsed), String(attempts), drill];
}

export function progressMarkdown({ tracks, next }: Learning): string {
  const sections = tracks.flatMap(({ title, solved, steps }) => [
    `## ${markdown(title)}: ${solved} of ${steps.length} solved`,
    markdownTable(stepColumns, steps.map(stepCells)),
  ]);
  return [
    '# faultdrill progress',
    `Each row is the best attempt. Next: ${markdown(next.title)}.`,
    ...sections,
    '## How it is scored',
    scoreRule,
  ].join('\n\n');
}

/** A row for every attempt. */
export function progressCsv({ drills }: Learning): string {
  const columns = [
    'startedAt',
    'scenario',
    'title',
    'seed',
    'outcome',
    'score',
    'solvedSeconds',
    'hintsUsed',
    'id',
    'deductions',
  ] as const;
  return [columns, ...drills.map((drill) => columns.map((column) => csvCell(drill[column])))]
    .map((row) => row.join(','))
    .join('\n');
}
