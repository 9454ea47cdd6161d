// The JSON that each role's page gets. A page gets only the fields that are listed here. Their names must not change.
import { whatCostsPoints } from '../../debrief/score.ts';
import type { GameDay } from '../event/game-day.ts';
import { attemptIn, secondsToFix } from '../event/state.ts';
import { SharedText } from '../team/shared-text.ts';
import type { Team } from '../team/team.ts';
import { nodeShellIds } from '../terminal/shells.ts';
import { answersOf } from './answers.ts';

function roundView(event: GameDay) {
  const { name, phase, rounds } = event.state;
  // The title describes the symptom, so it is hidden until the round starts.
  const title = phase === 'ready' && event.kind.stage.hasPlannedFaults ? null : event.spec.scenario.title;
  return {
    name,
    phase,
    title,
    round: event.round + 1,
    rounds: rounds.length,
    elapsed: event.elapsed,
    seconds: event.seconds,
    ...(event.kind.views?.round() ?? { duel: null }),
  };
}

export const pointsIn = (event: GameDay, team: Team, round: number): number =>
  (team.summaries[round]?.points ?? 0) + (event.kinds[round]?.pointsOf?.(team.record)?.points ?? 0);

/** Ranks the teams by points, and then by time. An unsolved round counts with its full length. */
export function standings(event: GameDay) {
  const rows = event.teams.map((team) => ({
    team,
    total: event.state.rounds.reduce((sum, _record, round) => sum + pointsIn(event, team, round), 0),
    time: event.state.rounds.reduce(
      (sum, record, round) => sum + Math.round(team.record.plays[round]?.solvedAt ?? secondsToFix(record)),
      0,
    ),
  }));
  const isAhead = (a: (typeof rows)[number], b: typeof a) =>
    a.total > b.total || (a.total === b.total && a.time < b.time);
  return rows.map((row) => ({ ...row, place: 1 + rows.filter((other) => isAhead(other, row)).length }));
}

/** Once a round is over, the pages show how the fixing went, whatever the last stage was. */
const attemptShown = (event: GameDay, team: Team) => (event.isOver && team.record.plays[event.round]) || team.attempt;
const summaryShown = (event: GameDay, team: Team) => (event.isOver ? team.summaries[event.round] : team.summary);

function scoreboardRows(event: GameDay) {
  return standings(event).map(({ team, total, place }) => {
    const [{ strip, solvedAt }, summary] = [attemptShown(event, team), team.summaries[event.round]];
    return {
      name: team.record.name,
      place,
      total,
      points: pointsIn(event, team, event.round),
      /** The points of each round so far. */
      byRound: event.state.rounds.slice(0, event.round + 1).map((_record, round) => pointsIn(event, team, round)),
      outcome: summaryShown(event, team)?.outcome ?? null,
      deductions: summary?.deductions ?? '',
      /** All hints, the free ones included. */
      hints: summary?.hints.length ?? 0,
      freeHints: summary?.freeHints ?? 0,
      /** The current traffic status, or the last one of a round that is over. */
      light: event.isOver ? (strip.at(-1)?.[1] ?? 'unknown') : team.traffic,
      /** The traffic history. */
      strip,
      solvedAt: solvedAt ?? null,
      ...(event.kind.views?.row(team) ?? { duel: null }),
    };
  });
}

const messagesOf = ({ state, round }: GameDay) =>
  state.messages.filter((each) => each.round === round || (each.staysForNext && each.round === round - 1));

export const scoreboardView = (event: GameDay) => ({ ...roundView(event), teams: scoreboardRows(event) });

const readinessOf = ({ isBeingSetUp, drill }: Team): 'preparing' | 'ready' | 'failed' =>
  isBeingSetUp ? 'preparing' : drill ? 'ready' : 'failed';

/** The rounds, counted from 1, whose debrief this team may read. */
export const debriefsOf = (event: GameDay, { record }: Team): number[] =>
  record.plays.flatMap((_attempt, round) =>
    event.kinds[round]?.hasDebrief(record, round < event.round || event.isOver) ? [round + 1] : [],
  );

export function teamView(event: GameDay, team: Team) {
  const index = event.teams.indexOf(team);
  const summary = event.state.phase === 'ready' ? undefined : summaryShown(event, team);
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
    verifying: team.isVerifying,
    disruption: team.disruption ?? null,
    diagnosis: team.record.plays[event.round]?.diagnosis ?? '',
    diagnosisEdits: new SharedText(attemptIn(team.record, event.round), 'diagnosis').edits,
    hasAccess: team.hasAccess,
    ...(event.kind.views?.team(team) ?? { ownBreak: null }),
    messages: messagesOf(event)
      .filter((each) => (each.team ?? index) === index)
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

export function facilitatorView(event: GameDay, baseUrl: string, warning?: string) {
  const { scenario, choice } = event.spec;
  const teams = scoreboardRows(event).map((row, index) => {
    const team = event.teams[index] as Team;
    const summary = summaryShown(event, team);
    const faultIds = team.drill?.plan.faults.map(({ id }) => id) ?? [];
    const [fault] = team.remainingFaults ?? faultIds;
    return {
      ...row,
      readiness: readinessOf(team),
      problem: team.problem ?? null,
      layer: fault ? { fault, number: faultIds.indexOf(fault) + 1, of: faultIds.length } : null,
      lastChange: summary?.lastChange ?? null,
      verdict: team.isVerifying ? 'under way' : (summary?.verdict?.status ?? null),
      diagnosis: team.record.plays[event.round]?.diagnosis ?? '',
      hasAddedFault: summary?.hasAddedFault ?? false,
      ...(event.kind.views?.facilitator(team) ?? { cause: null }),
      /** The rounds, counted from 1, in which the team's break can be saved as a scenario. */
      breaks: debriefsOf(event, team).filter((round) => event.kinds[round - 1]?.saverOf?.(team)),
      /** The faults that the facilitator can add. */
      extras: team.addableFaults.map(({ id, title }) => ({ id, title })),
      debriefs: debriefsOf(event, team),
      answers: answersOf(event, team),
    };
  });
  return {
    ...roundView(event),
    title: scenario.title,
    scenario: `${scenario.id}, seed ${choice.seed}`,
    teams,
    links: linksOf(event, baseUrl),
    messages: messagesOf(event),
    warning: warning ?? null,
  };
}

export type Links = ReturnType<typeof linksOf>;
export type ScoreboardView = ReturnType<typeof scoreboardView>;
export type TeamView = ReturnType<typeof teamView>;
export type FacilitatorView = ReturnType<typeof facilitatorView>;
