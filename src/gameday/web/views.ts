import { whatCostsPoints } from '../../debrief/score.ts';
// The JSON that each role's page gets. A page gets only the fields that are listed here. Their names must not change.
import { hintsOf } from '../../drill/verify/hint.ts';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';
import { nodeShellIds } from '../terminal/shells.ts';

function roundView(event: GameDay) {
  const { name, phase, rounds } = event.state;
  // The title describes the symptom, so it is hidden until the round starts.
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

/** Ranks the teams by points, and then by time. An unsolved round counts with its full length. */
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

function scoreboardRows(event: GameDay) {
  return standings(event).map(({ team, total, place }) => ({
    name: team.record.name,
    place,
    total,
    points: team.summaries[event.round]?.points ?? 0,
    deductions: team.summaries[event.round]?.deductions ?? '',
    hints: team.summaries[event.round]?.hints.length ?? 0,
    /** The current traffic status, or the last one of a round that is over. */
    light: event.isOver ? (team.attempt.strip.at(-1)?.[1] ?? 'unknown') : team.traffic,
    /** The traffic history. */
    strip: team.attempt.strip,
    solvedAt: team.attempt.solvedAt ?? null,
  }));
}

export const scoreboardView = (event: GameDay) => ({ ...roundView(event), teams: scoreboardRows(event) });

const readinessOf = ({ pendingSetUp, drill }: Team): 'preparing' | 'ready' | 'failed' =>
  pendingSetUp ? 'preparing' : drill ? 'ready' : 'failed';

/** The rounds, counted from 1, whose debrief this team may read. */
export const debriefsOf = (event: GameDay, { record }: Team): number[] =>
  record.plays.flatMap((attempt, round) =>
    attempt?.log && (round < event.round || event.isOver || attempt.solvedAt !== undefined) ? [round + 1] : [],
  );

export function teamView(event: GameDay, team: Team) {
  const index = event.teams.indexOf(team);
  const summary = event.state.phase === 'ready' ? undefined : team.summaries[event.round];
  return {
    ...roundView(event),
    team: scoreboardRows(event)[index] as ReturnType<typeof scoreboardRows>[number],
    readiness: readinessOf(team),
    briefing: summary?.briefing ?? null,
    pointRules: whatCostsPoints(event.record.hintCosts),
    hints: summary?.hints ?? [],
    hintCosts: event.record.hintCosts,
    scoreParts: summary?.scoreParts ?? [],
    verdict: summary?.verdict ?? null,
    verifying: Boolean(team.verifying),
    disruption: team.disruption ?? null,
    diagnosis: team.attempt.diagnosis,
    messages: event.state.messages
      .filter((each) => each.round === event.round && (each.team ?? index) === index)
      .map(({ text }) => text),
    shells: team.terminal.shells.list,
    hasNode: !event.state.sharedCluster,
    /** The ids of the shells on the nodes. */
    nodes: event.state.sharedCluster ? [] : nodeShellIds.slice(0, event.spec.scenario.nodes ?? 1),
    debriefs: debriefsOf(event, team),
  };
}

export function linksOf({ state }: GameDay, baseUrl: string) {
  return {
    facilitator: `${baseUrl}/facilitator/${state.tokens.facilitator}/`,
    scoreboard: `${baseUrl}/scoreboard/${state.tokens.scoreboard}/`,
    teams: state.teams.map(({ name, token }) => ({ name, url: `${baseUrl}/team/${token}/` })),
  };
}

/** Answers differ between teams: commands name the team's namespace, and a fault may have been added for one team. */
const answersOf = ({ drill }: Team) =>
  (drill?.plan.faults ?? []).map((fault) => ({
    id: fault.id,
    ...fault.lesson,
    hints: hintsOf(fault).slice(0, -1),
    fixes: fault.fixes,
    shortcuts: fault.shortcuts.map(({ title, verdict }) => ({ title, verdict })),
  }));

export function facilitatorView(event: GameDay, baseUrl: string) {
  const { scenario, choice } = event.spec;
  const teams = scoreboardRows(event).map((row, index) => {
    const team = event.teams[index] as Team;
    const summary = team.summaries[event.round];
    const faultIds = team.drill?.plan.faults.map(({ id }) => id) ?? [];
    const [fault] = team.remainingFaults ?? faultIds;
    return {
      ...row,
      readiness: readinessOf(team),
      problem: team.problem ?? null,
      layer: fault ? { fault, number: faultIds.indexOf(fault) + 1, of: faultIds.length } : null,
      lastChange: summary?.lastChange ?? null,
      verdict: team.verifying ? 'under way' : (summary?.verdict?.status ?? null),
      diagnosis: team.attempt.diagnosis,
      /** The faults that the facilitator can add. */
      extras: team.addableFaults.map(({ id, title }) => ({ id, title })),
      debriefs: debriefsOf(event, team),
      answers: answersOf(team),
    };
  });
  return {
    ...roundView(event),
    title: scenario.title,
    scenario: `${scenario.id}, seed ${choice.seed}`,
    teams,
    links: linksOf(event, baseUrl),
    messages: event.state.messages.filter(({ round }) => round === event.round),
  };
}

export type Links = ReturnType<typeof linksOf>;
export type ScoreboardView = ReturnType<typeof scoreboardView>;
export type TeamView = ReturnType<typeof teamView>;
export type FacilitatorView = ReturnType<typeof facilitatorView>;
