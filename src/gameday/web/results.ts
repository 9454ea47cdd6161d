import { html } from 'hono/html';
import { csvCell } from '../../debrief/escape.ts';
import { pageOf } from '../../debrief/html.ts';
import { hintCounts, signed } from '../../debrief/score.ts';
import { clock } from '../../util/text.ts';
import type { GameDay } from '../event/game-day.ts';
import { pointsIn, standings } from './views.ts';

/** A row for each team in each round so far, best team first. */
function rowsOf(event: GameDay) {
  const ranked = standings(event).sort((a, b) => a.place - b.place);
  return event.specs.slice(0, event.round + 1).map(({ scenario, choice }, round) =>
    ranked.map(({ team, total, place }) => {
      const attempt = team.record.plays[round];
      const summary = team.summaries[round]?.hasStarted ? team.summaries[round] : undefined;
      const forBreak = event.kinds[round]?.pointsOf?.(team.record);
      const [hints, freeHints] = [summary?.hints.length ?? 0, summary?.freeHints ?? 0];
      const rounded = (seconds?: number | null) =>
        seconds === undefined || seconds === null ? null : Math.round(seconds);
      const parts = [...(summary?.scoreParts ?? []), ...(forBreak ? [forBreak] : [])];
      const cells = {
        round: round + 1,
        scenario: scenario.id,
        seed: choice.seed,
        team: team.record.name,
        outcome: summary?.outcome ?? 'not played',
        points: pointsIn(event, team, round),
        solvedSeconds: rounded(attempt?.solvedAt),
        culpritSeenSeconds: rounded(summary?.culpritSeen),
        hints,
        total,
        place,
        diagnosis: attempt?.diagnosis ?? '',
        deductions: summary?.deductions ?? '',
        boughtHints: hints - freeHints,
        freeHints,
        breakPoints: forBreak?.points ?? null,
        explanation: parts.map(({ points, why }) => `${why} (${signed(points)})`).join(' '),
      };
      return { cells, team };
    }),
  );
}

export function resultsCsv(event: GameDay): string {
  const rows = rowsOf(event)
    .flat()
    .map(({ cells }) => cells);
  return [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row).map(csvCell))]
    .map((row) => `${row.join(',')}\r\n`)
    .join('');
}

const table = (head: string[], rows: (string | number)[][]) =>
  html`<table class="results"><thead><tr>${head.map((cell) => html`<th>${cell}</th>`)}</tr></thead><tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td class="typed">${cell}</td>`)}</tr>\n`)}</tbody></table>`;

/** A page that compares the teams in each round, with their debriefs in collapsed sections. */
export function resultsHtml(event: GameDay): string {
  const time = (seconds: number | null) => (seconds === null ? '–' : clock(seconds));
  const rounds = rowsOf(event).map((rows, round) => {
    const compared = rows.map(({ cells }) => [
      cells.team,
      cells.outcome,
      cells.points,
      cells.explanation,
      time(cells.culpritSeenSeconds),
      time(cells.solvedSeconds),
      hintCounts(cells.hints, cells.freeHints),
      cells.diagnosis,
    ]);
    return html`<h2>Round ${round + 1}: ${event.specs[round]?.scenario.title}</h2>
${table(['Team', 'Outcome', 'Points', 'Why', 'Culprit seen', 'Solved', 'Hints', 'Their diagnosis'], compared)}
${rows.map(({ team }) => event.kinds[round]?.resultsOf(team))}`;
  });
  const totals = standings(event)
    .sort((a, b) => a.place - b.place)
    .map(({ place, team, total }) => [place, team.record.name, total]);
  const { name } = event.state;
  return pageOf(
    `Results: ${name}`,
    html`<p class="kicker">faultdrill game day</p><h1>${name}</h1>${table(['Place', 'Team', 'Points'], totals)}${rounds}`,
  );
}
