// What a team knows of the round that it plays.
import type { ScenarioParams } from '../../api/params.ts';
import type { AddableFault } from '../../catalogue/addable.ts';
import type { ScenarioSelection } from '../../drill/lifecycle/options.ts';
import type { RunningDrill } from '../../drill/running.ts';
import type { DrillLog } from '../../drill/store/log.ts';
import type { DueHint } from '../../drill/verify/hint.ts';
import type { Attempt, RoundRecord, TeamRecord } from '../event/state.ts';

/** The scenario of one round, and the faults that the facilitator can add to it. */
export interface RoundSpec extends ScenarioSelection {
  addableFaults(params: ScenarioParams): AddableFault[];
}

/** A part of a round that has a clock of its own. */
export interface Stage {
  /** Without added time. */
  minutes: number;
  /** Whether a verdict goes into the log, and so counts. */
  isJudged: boolean;
  /** Whether the faults are the scenario's own. Its title then describes them, and the facilitator is shown their layers. */
  hasPlannedFaults: boolean;
  /** Whether the round cannot go on after this stage, whatever its results. */
  isLast: boolean;
}

/** The part of a round's kind that a team's own actions follow. */
export interface RoundRules {
  readonly stage: Stage;
  /** The team's attempt at the current stage. */
  attemptOf(team: TeamRecord): Attempt;
  /** The team whose cluster this one works on now. */
  ownerOfCluster(team: TeamRecord): TeamRecord;
  /** The scenario on a team's cluster. */
  selectionOn(owner: TeamRecord): ScenarioSelection;
  /** It throws if there are no hints now. */
  dueHint(drill: RunningDrill, log: DrillLog): Promise<DueHint>;
  /** Whether the team may reach its cluster, given that the round's phase allows that. */
  allowsAccess(team: TeamRecord, isSetUp: boolean): boolean;
}

/** The part of a `GameDay` that a team uses. */
export interface CurrentRound {
  /** Counted from 0. */
  readonly round: number;
  readonly spec: RoundSpec;
  readonly record: RoundRecord;
  readonly kind: RoundRules;
  readonly elapsed: number;
  readonly isRunning: boolean;
  readonly isOver: boolean;
  readonly allowsClusterAccess: boolean;
  save(): Promise<void>;
}
