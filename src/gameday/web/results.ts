import { html } from 'hono/html';
import { csvCell } from '../../debrief/escape.ts';
import { debriefBody, pageOf } from '../../debrief/html.ts';
import { clock } from '../../util/text.ts';
import type { GameDay } from '../event/game-day.ts';
import { debriefFrom } from '../team/summary.ts';
import { standings } from './views.ts';

/** A row for each team in each round so far, best team first. */
function rowsOf(event: GameDay) {
  const ranked = standings(event).sort((a, b) => a.place - b.place);
  return event.specs.slice(0, event.round + 1).map(({ scenario, choice }, round) =>
    ranked.map(({ team, total, place }) => {
      const [attempt, summary] = [team.record.plays[round], team.summaries[round]];
      const cells = {
        round: round + 1,
        scenario: scenario.id,
        seed: choice.seed,
        team: team.record.name,
        outcome: summary?.outcome ?? 'not played',
        points: summary?.points ?? 0,
        solvedSeconds: attempt?.solvedAt === undefined ? null : Math.round(attempt.solvedAt),
        culpritSeenSeconds: summary?.culpritSeen ?? null,
        hints: summary?.hints.length ?? 0,
        total,
        place,
        diagnosis: attempt?.diagnosis ?? '',
        deductions: summary?.deductions ?? '',
      };
      return { cells, log: team.logOf(round) };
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
  html`<table><thead><tr>${head.map((cell) => html`<th>${cell}</th>`)}</tr></thead><tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</tbody></table>`;

/** A page that compares the teams in each round, with their debriefs in collapsed sections. */
export function resultsHtml(event: GameDay): string {
  const time = (seconds: number | null) => (seconds === null ? '–' : clock(seconds));
  const rounds = rowsOf(event).map((rows, round) => {
    const compared = rows.map(({ cells }) => [
      cells.team,
      cells.outcome,
      cells.points,
      cells.deductions,
      time(cells.culpritSeenSeconds),
      time(cells.solvedSeconds),
      cells.hints,
      cells.diagnosis,
    ]);
    return html`<h2>Round ${round + 1}: ${event.specs[round]?.scenario.title}</h2>
${table(['Team', 'Outcome', 'Points', 'Deductions', 'Culprit seen', 'Solved', 'Hints', 'Their diagnosis'], compared)}
${rows.map(({ cells, log }) => log && html`<details><summary>Debrief of ${cells.team}</summary>${debriefBody(debriefFrom(log))}</details>`)}`;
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
