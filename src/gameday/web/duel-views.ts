// The parts of the pages' JSON that only a duel has.
import { duelRules } from '../duel/points.ts';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';

/** The team whose terminals this one may watch now. */
export function watchedBy(event: GameDay, { record }: Team): Team | undefined {
  const watched = !event.isOver && event.duel?.watchedBy(record);
  return watched ? event.teamOf(watched) : undefined;
}

export const duelView = ({ duel }: GameDay) =>
  duel ? { stage: duel.stage, nextStage: duel.nextStage ?? null, rules: duelRules } : null;

/** What everybody may know about a team's part in the duel. */
export function duelRow({ duel }: GameDay, { record }: Team) {
  if (!duel) return null;
  return {
    /** The team that gets this one's break, and the team whose break this one gets. */
    fixers: duel.fixersOf(record).name,
    breakers: duel.breakersOf(record).name,
    isHandedIn: duel.recordOf(record).isHandedIn,
    hasTask: duel.stage !== 'prove' || duel.mustProve(record),
    score: duel.pointsOf(record) ?? null,
  };
}

/** What only the team and the facilitator may know. */
export function ownBreakView(event: GameDay, team: Team) {
  const { duel } = event;
  if (!duel) return null;
  const { texts, picked } = duel.recordOf(team.record);
  const watched = watchedBy(event, team);
  return {
    texts,
    picked,
    menu: team.menu.map(({ id }) => id),
    activity: team.activity ?? null,
    whyDrawn: duel.breakOf(team.record)?.whyDrawn ?? null,
    watched: watched ? { name: watched.record.name, shells: watched.terminal.shells.list } : null,
  };
}
