// The parts of the pages' JSON that only a duel has.
import { breakFields, type TeamRecord } from '../event/state.ts';
import type { CurrentRound } from '../team/current-round.ts';
import type { Team } from '../team/team.ts';
import { breakText, menuOf } from './breaking.ts';
import type { Duel } from './duel.ts';
import { duelRules } from './points.ts';

export function duelViews(duel: Duel, event: CurrentRound & { teamOf(record: TeamRecord): Team }) {
  return {
    round: () => ({ duel: { stage: duel.stage, nextStage: duel.nextStage ?? null, rules: duelRules } }),

    /** What everybody may know about a team's part in the duel. */
    row: ({ record }: Team) => ({
      duel: {
        /** The team that gets this one's break, and the team whose break this one gets. */
        fixers: duel.fixersOf(record).name,
        breakers: duel.breakersOf(record).name,
        isHandedIn: duel.recordOf(record).isHandedIn,
        hasTask: duel.stage !== 'prove' || duel.mustProve(record),
        score: duel.pointsOf(record) ?? null,
      },
    }),

    /** What only the team may know. */
    team(team: Team) {
      const { texts, picked } = duel.recordOf(team.record);
      const other = !event.isOver && duel.watchedBy(team.record);
      const isBreaking = duel.stage === 'break';
      return {
        ownBreak: {
          texts,
          edits: Object.fromEntries(
            (isBreaking ? breakFields : []).map((field) => [field, breakText(duel, team, field).edits]),
          ),
          picked,
          menu: menuOf(duel, team).map(({ id }) => id),
          activity: team.activity ?? null,
          whyDrawn: duel.breakOf(team.record)?.whyDrawn ?? null,
          watched: other ? { name: other.name, shells: event.teamOf(other).terminal.shells.list } : null,
        },
      };
    },

    facilitator: ({ record }: Team) => ({ cause: (duel.breakOf(record) ?? duel.recordOf(record).texts).cause }),
  };
}

export type DuelViews = ReturnType<typeof duelViews>;
