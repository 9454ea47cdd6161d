// What each kind of page is told. Whatever is not named here never leaves the server.
import { hintsOf } from '../../drill/verify/hint.ts';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';

function roundView(event: GameDay) {
  const { name, phase, rounds } = event.state;
  // Even the symptom would be a head start.
  const title = phase === 'ready' ? null : event.spec.scenario.title;
  return {
    name,
    phase,
    title,
    round: event.round + 1,
    rounds: rounds.length,
    elapsed: event.elapsed,
    seconds: event.seconds,
  };
}

/** By points, and then by time. A round that was not solved counts at its full length. */
export function standings(event: GameDay) {
  const rows = event.teams.map((team) => ({
    team,
    total: team.summaries.reduce((sum, summary) => sum + (summary?.points ?? 0), 0),
    time: event.state.rounds.reduce(
      (sum, { minutes, addedMinutes }, round) =>
        sum + Math.round(team.record.plays[round]?.solvedAt ?? (minutes + addedMinutes) * 60),
      0,
    ),
  }));
  const isAhead = (a: (typeof rows)[number], b: typeof a) =>
    a.total > b.total || (a.total === b.total && a.time < b.time);
  return rows.map((row) => ({ ...row, place: 1 + rows.filter((other) => isAhead(other, row)).length }));
}

function teamLines(event: GameDay) {
  return standings(event).map(({ team, total, place }) => ({
    name: team.record.name,
    place,
    total,
    points: team.summaries[event.round]?.points ?? 0,
    hints: team.summaries[event.round]?.hints.length ?? 0,
    light: event.isOver ? (team.play.strip.at(-1)?.[1] ?? 'unknown') : team.light,
    strip: team.play.strip,
    solvedAt: team.play.solvedAt ?? null,
  }));
}

export const scoreboardView = (event: GameDay) => ({ ...roundView(event), teams: teamLines(event) });

const readinessOf = ({ work, drill }: Team): 'preparing' | 'ready' | 'failed' =>
  work ? 'preparing' : drill ? 'ready' : 'failed';

/** The rounds, counted from 1, whose debrief this team may read. */
export const debriefsOf = (event: GameDay, { record }: Team): number[] =>
  record.plays.flatMap((play, round) =>
    play?.log && (round < event.round || event.isOver || play.solvedAt !== undefined) ? [round + 1] : [],
  );

export function teamView(event: GameDay, team: Team) {
  const index = event.teams.indexOf(team);
  const summary = event.state.phase === 'ready' ? undefined : team.summaries[event.round];
  return {
    ...roundView(event),
    team: teamLines(event)[index] as ReturnType<typeof teamLines>[number],
    readiness: readinessOf(team),
    briefing: summary?.briefing ?? null,
    hints: summary?.hints ?? [],
    hintCosts: event.rules.hintCosts,
    verdict: summary?.verdict ?? null,
    verifying: Boolean(team.verifying),
    diagnosis: team.play.diagnosis,
    messages: event.state.messages
      .filter((each) => each.round === event.round && (each.team ?? index) === index)
      .map(({ text }) => text),
    shells: team.terminal.shells.list,
    hasNode: !event.state.sharedCluster,
    debriefs: debriefsOf(event, team),
  };
}

export function linksOf({ state }: GameDay, base: string) {
  return {
    facilitator: `${base}/facilitator/${state.tokens.facilitator}/`,
    scoreboard: `${base}/scoreboard/${state.tokens.scoreboard}/`,
    teams: state.teams.map(({ name, token }) => ({ name, url: `${base}/team/${token}/` })),
  };
}

/** Each team has its own: commands name its namespace, and a fault may have been added for it alone. */
const answersOf = ({ drill }: Team) =>
  (drill?.plan.faults ?? []).map((fault) => ({
    id: fault.id,
    ...fault.lesson,
    hints: hintsOf(fault).slice(0, -1),
    fixes: fault.fixes,
    shortcuts: fault.shortcuts.map(({ title, verdict }) => ({ title, verdict })),
  }));

export function facilitatorView(event: GameDay, base: string) {
  const { scenario, choice } = event.spec;
  const teams = teamLines(event).map((line, index) => {
    const team = event.teams[index] as Team;
    const summary = team.summaries[event.round];
    const all = team.drill?.plan.faults.map(({ id }) => id) ?? [];
    const [fault] = team.remaining ?? all;
    return {
      ...line,
      readiness: readinessOf(team),
      problem: team.problem ?? null,
      layer: fault ? { fault, number: all.indexOf(fault) + 1, of: all.length } : null,
      lastChange: summary?.lastChange ?? null,
      verdict: team.verifying ? 'under way' : (summary?.verdict?.status ?? null),
      diagnosis: team.play.diagnosis,
      extras: team.extras.map(({ id, title }) => ({ id, title })),
      debriefs: debriefsOf(event, team),
      answers: answersOf(team),
    };
  });
  return {
    ...roundView(event),
    title: scenario.title,
    scenario: `${scenario.id}, seed ${choice.seed}`,
    teams,
    links: linksOf(event, base),
    messages: event.state.messages.filter(({ round }) => round === event.round),
  };
}

export type ScoreboardView = ReturnType<typeof scoreboardView>;
export type TeamView = ReturnType<typeof teamView>;
export type FacilitatorView = ReturnType<typeof facilitatorView>;
