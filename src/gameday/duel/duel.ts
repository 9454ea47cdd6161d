import { join } from 'node:path';
import type { DuelApp } from '../../catalogue/duel/apps.ts';
import { brokenScenario } from '../../catalogue/duel/recorded.ts';
import type { ScenarioSelection } from '../../drill/lifecycle/options.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import {
  type Attempt,
  attemptIn,
  type DuelRecord,
  type DuelStage,
  newAttempt,
  type RoundRecord,
  secondsToFix,
  type TeamRecord,
} from '../event/state.ts';
import type { CapturedBreak } from './capture.ts';
import { breakPoints, proveMinutes } from './points.ts';

export interface DuelOptions {
  app: DuelApp;
  /** Counted from 0. */
  round: number;
  record: RoundRecord;
  teams: TeamRecord[];
  /** The event's folder. */
  folder: string;
  /** Saves the event's state. */
  save(): Promise<void>;
}

/** Who plays what in one duel, and how it stands. Each team breaks its own cluster for the next team in the list. */
export class Duel {
  readonly app: DuelApp;
  readonly round: number;
  readonly #options: DuelOptions;
  readonly #breaks = new Map<TeamRecord, CapturedBreak | undefined>();

  constructor(options: DuelOptions) {
    this.app = options.app;
    this.round = options.round;
    this.#options = options;
    for (const team of options.teams) this.#breaks.set(team, readRecord<CapturedBreak>(this.#fileOf(team)));
  }

  get stage(): DuelStage {
    return this.#options.record.stage ?? 'break';
  }

  get seed(): number {
    return this.#options.record.drawnSeed;
  }

  /** The length of the current stage, without added time. */
  get minutes(): number {
    const { breakMinutes = 0, minutes } = this.#options.record;
    return { break: breakMinutes, fix: minutes, prove: proveMinutes }[this.stage];
  }

  /** It is undefined if the duel ends with the current stage. */
  get nextStage(): DuelStage | undefined {
    if (this.stage === 'break') return 'fix';
    return this.stage === 'fix' && this.#options.teams.some((team) => this.mustProve(team)) ? 'prove' : undefined;
  }

  beginNextStage(): void {
    const { record } = this.#options;
    if (this.stage === 'fix') record.addedToFix = record.addedMinutes;
    record.stage = this.nextStage;
  }

  fixersOf(breakers: TeamRecord): TeamRecord {
    return this.#neighbour(breakers, 1);
  }

  breakersOf(fixers: TeamRecord): TeamRecord {
    return this.#neighbour(fixers, -1);
  }

  /** The team whose cluster this one works on now. */
  ownerOfCluster(team: TeamRecord): TeamRecord {
    return this.stage === 'fix' ? this.breakersOf(team) : team;
  }

  /** The team whose terminal this one may watch now. */
  watchedBy(team: TeamRecord): TeamRecord | undefined {
    if (this.stage === 'fix') return this.fixersOf(team);
    return this.stage === 'prove' && this.mustProve(this.breakersOf(team)) ? this.breakersOf(team) : undefined;
  }

  attemptOf(team: TeamRecord, stage = this.stage): Attempt {
    return stage === 'fix' ? attemptIn(team, this.round) : this.recordOf(team)[stage];
  }

  recordOf(team: TeamRecord): DuelRecord {
    const attempt = this.attemptOf(team, 'fix');
    const texts = { page: '', hint1: '', hint2: '', hint3: '', cause: '' };
    attempt.duel ??= { texts, isHandedIn: false, picked: [], break: newAttempt(), prove: newAttempt() };
    return attempt.duel;
  }

  /** A team's break is known once its cluster has been given to the fixers. */
  breakOf(team: TeamRecord): CapturedBreak | undefined {
    return this.#breaks.get(team);
  }

  async saveBreak(team: TeamRecord, captured: CapturedBreak): Promise<void> {
    await writeRecord(this.#fileOf(team), captured);
    this.#breaks.set(team, captured);
  }

  /** This is saved before a fault is drawn, so that the next server does not take that fault for the team's own. */
  async withdraw(team: TeamRecord): Promise<void> {
    this.recordOf(team).isHandedIn = false;
    await this.#options.save();
  }

  /** Whether the team made a break that its fixers have tried, and have not solved. */
  mustProve(team: TeamRecord): boolean {
    const [captured, fix] = [this.breakOf(team), this.attemptOf(this.fixersOf(team), 'fix')];
    return Boolean(captured && !captured.whyDrawn && fix.log && fix.solvedAt === undefined);
  }

  /** The scenario on a team's cluster: the healthy app, until that team's break is known. */
  selectionOn(owner: TeamRecord): ScenarioSelection {
    const { app, seed } = this;
    const { id, title } = app.scenario;
    const captured = this.breakOf(owner);
    const scenario = captured
      ? brokenScenario(app, {
          ...captured,
          ...{ id, title, app: app.name, seed },
          breaks: () => captured.breaks,
          mends: () => captured.mends,
        })
      : app.scenario;
    return { scenario, choice: { scenario: id, seed } };
  }

  /** It is undefined until the team's break is known. */
  pointsOf(team: TeamRecord): ReturnType<typeof breakPoints> | undefined {
    const captured = this.breakOf(team);
    if (!captured) return undefined;
    const { solvedAt } = this.attemptOf(this.fixersOf(team), 'fix');
    return breakPoints({
      isDrawn: Boolean(captured.whyDrawn),
      solvedAfter: solvedAt === undefined ? undefined : solvedAt / secondsToFix(this.#options.record),
      isProved: this.attemptOf(team, 'prove').solvedAt !== undefined,
    });
  }

  #neighbour(team: TeamRecord, step: number): TeamRecord {
    const { teams } = this.#options;
    return teams.at((teams.indexOf(team) + step) % teams.length) as TeamRecord;
  }

  #fileOf(team: TeamRecord): string {
    const { folder, round, teams } = this.#options;
    return join(folder, 'breaks', `round-${round + 1}-team-${teams.indexOf(team) + 1}.json`);
  }
}
