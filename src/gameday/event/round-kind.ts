// A round's kind supplies its stages, its actions and its score. The rest of the server knows no kind by name.
import type { Html } from '../../debrief/markup.ts';
import type { ScenarioSelection } from '../../drill/lifecycle/options.ts';
import type { RunningDrill } from '../../drill/running.ts';
import type { Report } from '../../drill/store/verdict.ts';
import type { DuelViews } from '../duel/views.ts';
import type { CurrentRound, RoundRules, RoundSpec } from '../team/current-round.ts';
import type { Team } from '../team/team.ts';
import type { RoundRecord, TeamRecord } from './state.ts';

/** What a kind gets of its event. */
export interface RoundOptions {
  event: CurrentRound & { teamOf(record: TeamRecord): Team };
  /** Counted from 0. */
  round: number;
  spec: RoundSpec;
  record: RoundRecord;
  teams: TeamRecord[];
  /** The event's folder. */
  folder: string;
}

export interface RoundKind extends RoundRules {
  /** The id of the stage that would follow now, if any. */
  readonly nextStage?: string;
  beginNextStage?(): void;
  /** Starts or resets the team's drill for the current stage. It gives nothing to a team that has no task. */
  setUp(team: Team): Promise<RunningDrill | undefined>;
  /** What a team can do besides verifying and asking for a hint, by a path of two words below its link. Each gets the request's body. */
  actions: Record<string, (team: Team, body: unknown) => Promise<object>>;
  /** The team whose terminals this one may watch now. */
  watchedBy?(team: TeamRecord): TeamRecord | undefined;
  /** The last line of `verify` in a stage that is not judged. */
  remarkOn?(report: Report): string;
  /** The scenario whose answers the team had to find. */
  askedOf(team: TeamRecord): ScenarioSelection;
  /** Points beside those for the team's fix. */
  pointsOf?(team: TeamRecord): { points: number; why: string } | undefined;
  hasDebrief(team: TeamRecord, isOver: boolean): boolean;
  debriefPage(team: Team): string | undefined;
  /** The team's section of the results. */
  resultsOf(team: Team): Html | undefined;
  /** Set if the facilitator can keep something that the team has made. It writes that below this folder. */
  saverOf?(team: Team): ((folder: string) => Promise<object>) | undefined;
  /** Its own fields in the pages' JSON. */
  views?: DuelViews;
}

export interface PlannedRound extends RoundSpec {
  /** The most minutes that its other stages take. */
  otherMinutes: number;
  createKind(options: RoundOptions): RoundKind;
}
