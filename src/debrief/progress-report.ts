import { html } from 'hono/html';
import { clock } from '../util/text.ts';
import { csvCell, markdown, markdownTable } from './escape.ts';
import type { PlayedDrill } from './history.ts';
import { pageOf, proseHtml } from './html.ts';
import type { Learning, TrackProgress, TrackStep } from './learning.ts';
import { scoreRule } from './score.ts';

export const stepColumns = ['Result', 'First', 'Best', 'Time', 'Hints', 'Tries', 'Drill'];

const marks = { 'same seed': '**', 'other seed': '*' };

const scoreCell = (drill: PlayedDrill | null): string =>
  drill === null || drill.score === null ? '' : `${drill.score}${drill.afterAnswer ? marks[drill.afterAnswer] : ''}`;

export function stepCells({ title, attempts, first, best }: TrackStep): string[] {
  if (!best) return ['-', '', '', '', '', '', title];
  const time = best.solvedSeconds === null ? '' : clock(best.solvedSeconds);
  const drill = best.deductions ? `${title} (${best.deductions})` : title;
  return [best.outcome, scoreCell(first), scoreCell(best), time, String(best.hintsUsed), String(attempts), drill];
}

export const trackHeading = ({ title, solved, steps, passMark }: TrackProgress): string =>
  `${title}: ${solved} of ${steps.length} ${passMark === undefined ? 'solved' : `passed, with a pass mark of ${passMark}`}`;

/** Explains the columns, and the marks if a row has one. */
export function legendOf({ tracks }: Learning): string {
  const isMarked = tracks.some(({ steps }) => steps.some(({ first, best }) => first?.afterAnswer || best?.afterAnswer));
  const marked =
    ' * means that it came after the answer was seen, on another seed. ** means that it was a replay of the seed whose answer was seen, which passes no course.';
  return `First and Best are the scores of those attempts. The other columns are of the best.${isMarked ? marked : ''}`;
}

const titleOf = (learner?: string): string => `faultdrill progress${learner ? `: ${learner}` : ''}`;

const introductionOf = (learning: Learning): string =>
  `${legendOf(learning)} ${learning.next ? `Next: ${learning.next.title}.` : 'The course is passed.'}`;

export function progressHtml(learning: Learning, learner?: string): string {
  const sections = learning.tracks.map(
    (track) => html`<h2>${trackHeading(track)}</h2>
<div class="scrolls" tabindex="0"><table>
<thead><tr>${stepColumns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
<tbody>${track.steps.map((step) => html`<tr>${stepCells(step).map((text) => html`<td>${text}</td>`)}</tr>\n`)}</tbody>
</table></div>\n`,
  );
  return pageOf(
    titleOf(learner),
    html`<main>
<h1>${titleOf(learner)}</h1>
<p>${introductionOf(learning)}</p>
${sections}<h2>How it is scored</h2>
<p>${proseHtml(scoreRule)}</p>
</main>`,
  );
}

export function progressMarkdown(learning: Learning, learner?: string): string {
  const sections = learning.tracks.flatMap((track) => [
    `## ${markdown(trackHeading(track))}`,
    markdownTable(stepColumns, track.steps.map(stepCells)),
  ]);
  return [
    `# ${markdown(titleOf(learner))}`,
    markdown(introductionOf(learning)),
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
    'afterAnswer',
    'diagnosis',
    'cause',
  ] as const;
  return [columns, ...drills.map((drill) => columns.map((column) => csvCell(drill[column])))]
    .map((row) => row.join(','))
    .join('\n');
}
