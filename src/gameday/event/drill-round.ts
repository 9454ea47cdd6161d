import { html } from 'hono/html';
import { debriefBody, debriefHtml } from '../../debrief/html.ts';
import { dueHint } from '../../drill/verify/hint.ts';
import type { Team } from '../team/team.ts';
import type { RoundKind, RoundOptions } from './round-kind.ts';
import { attemptIn } from './state.ts';

/** The usual kind of round: each team fixes the same scenario, in one stage. */
export function drillRound({ round, spec, record }: RoundOptions): RoundKind {
  const debriefOf = (team: Team) => team.debriefOf(team.record.plays[round]);
  return {
    stage: { minutes: record.minutes, isJudged: true, hasPlannedFaults: true, isLast: true },
    attemptOf: (team) => attemptIn(team, round),
    ownerOfCluster: (team) => team,
    selectionOn: () => spec,
    askedOf: () => spec,
    dueHint,
    allowsAccess: () => true,
    setUp: (team) => team.startOrReset(spec),
    actions: {},
    hasDebrief: ({ plays: { [round]: attempt } }, isOver) =>
      Boolean(attempt?.log) && (isOver || attempt?.solvedAt !== undefined),
    debriefPage(team) {
      const debrief = debriefOf(team);
      return debrief && debriefHtml(debrief);
    },
    resultsOf(team) {
      const debrief = team.summaries[round]?.hasStarted ? debriefOf(team) : undefined;
      return (
        debrief && html`<details><summary>Debrief of ${team.record.name}</summary>${debriefBody(debrief)}</details>`
      );
    },
  };
}
