import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { addFault } from '../drill/add.ts';
import { latestLog, unendedLog } from '../drill/current.ts';
import { addedFaults, type Choice, eventsOf, standingOutage } from '../drill/events.ts';
import { harvest } from '../drill/harvest.ts';
import { type DueHint, dueHint, takeHint } from '../drill/hint.ts';
import { DrillLog } from '../drill/log.ts';
import { workspaceScript } from '../drill/repository.ts';
import { survivingSite } from '../drill/site.ts';
import { type Stage, stageOf } from '../drill/stage.ts';
import { resetDrill, startDrill } from '../drill/start.ts';
import { endDrill } from '../drill/stop.ts';
import type { Venue } from '../drill/venue.ts';
import type { Report } from '../drill/verdict.ts';
import { presentFaults, verify } from '../drill/verify.ts';
import { exit, messageOf, Problem } from '../kit/problem.ts';
import type { Extra, Scenario, Setting } from '../kit/scenario.ts';
import { pulse } from './pulse.ts';
import type { Light, Play, TeamRecord } from './state.ts';
import { type Summary, summarize } from './summary.ts';
import type { Terminal } from './terminal/terminal.ts';

/** What is played in one round. */
export interface Bill {
  scenario: Scenario;
  choice: Choice;
  extras(setting: Setting): Extra[];
}

/** What a team needs to know of the event. */
export interface RoundInPlay {
  readonly round: number;
  readonly bill: Bill;
  readonly elapsed: number;
  readonly isRunning: boolean;
  readonly isOver: boolean;
  save(): Promise<void>;
}

export const refusal = (what: string, next = ''): Problem => new Problem(what, next, exit.usage);

/** One team's drill. Nothing here waits on another team. */
export class Team {
  readonly record: TeamRecord;
  readonly venue: Venue;
  readonly terminal: Terminal;
  readonly #event: RoundInPlay;
  /** By round. */
  readonly summaries: (Summary | undefined)[];
  stage?: Stage;
  /** The set-up that is under way. It never rejects. */
  work?: Promise<void>;
  /** Why the last set-up failed, and the cure where one is known. */
  problem?: string;
  light: Light = 'unknown';
  /** The ids of the faults that are still present. */
  remaining?: string[];
  verifying?: Promise<Report>;
  isAdding = false;
  #closing?: Promise<void>;
  #extras?: { stage: Stage; list: Extra[] };

  constructor(record: TeamRecord, venue: Venue, terminal: Terminal, event: RoundInPlay) {
    this.record = record;
    this.venue = { ...venue, desk: terminal.desk };
    this.terminal = terminal;
    this.#event = event;
    this.summaries = record.plays.map((_play, round) => this.logOf(round)).map((log) => log && summarize(log));
  }

  get play(): Play {
    this.record.plays[this.#event.round] ??= { strip: [], diagnosis: '' };
    return this.record.plays[this.#event.round] as Play;
  }

  logOf(round = this.#event.round): DrillLog | undefined {
    const name = this.record.plays[round]?.log;
    return name ? new DrillLog(join(this.venue.slot.history ?? '', name)) : undefined;
  }

  /** Runs a set-up after any before it. Meanwhile the team has no stage, and if it fails, a problem. */
  setUp(how: () => Promise<Stage | undefined>): Promise<void> {
    const work = Promise.all([this.work, this.#closing]).then(async () => {
      Object.assign(this, { stage: undefined, problem: undefined, remaining: undefined });
      this.#show('unknown');
      try {
        this.stage = await how();
        if (this.stage) this.#show(await pulse(this.stage));
        if (this.#event.isRunning) this.open();
        this.#refresh();
        await this.#event.save();
      } catch (error) {
        this.problem = error instanceof Problem ? `${error.message}\n${error.next}` : messageOf(error);
      }
      if (this.work === work) this.work = undefined;
    });
    this.work = work;
    return work;
  }

  /** Breaks this round's drill afresh, or for the first time. */
  async breakAfresh(): Promise<Stage> {
    const { bill, round } = this.#event;
    const { play, venue } = this;
    if (play.log && unendedLog(venue.slot)?.file === this.logOf(round)?.file) return resetDrill(venue, bill.scenario);
    const earlier = this.logOf()?.read() ?? [];
    const stage = await startDrill(venue, bill.scenario, bill.choice);
    const log = latestLog(venue.slot);
    // After `down` the cluster is a new one, but the round goes on.
    await log?.continueFrom(earlier);
    play.log = log && basename(log.file);
    return stage;
  }

  /** Takes the drill up where an earlier process left it. It gives nothing only if the drill is surely gone. */
  async rejoin(): Promise<Stage | undefined> {
    const { slot, desk } = this.venue;
    const events = this.logOf()?.read() ?? [];
    const ready = standingOutage(events);
    const site = ready && (await survivingSite(slot));
    if (!ready || !site) return undefined;
    const { scenario, choice, extras } = this.#event.bill;
    const cast = (played: Scenario) =>
      stageOf(site, { scenario: played, seed: choice.seed, images: ready.images }, desk);
    const added = extras(cast(scenario).plan.setting).find(({ id }) => addedFaults(events).includes(id));
    const stage = cast(added?.scenario ?? scenario);
    // It is tried again when someone opens a shell.
    await this.refit(stage).catch(() => {});
    return stage;
  }

  /** Makes the terminal whole again. The repository is written anew only if it was lost. */
  async refit(stage = this.stage): Promise<void> {
    if (!stage) throw refusal('Your drill is being set up.');
    const { site, desk, plan } = stage;
    if (site.tenancy)
      await (await import('../cluster/shared/tenancy.ts')).issueToken(site.slot, site.tenancy, site.landlord);
    await desk.equip(plan.setting);
    if (plan.app.repository) await desk.sh(`test ! -e ${desk.workspace}/.git || exit 0\n${workspaceScript(plan)}`);
  }

  /** Notes what the round's clock says as it starts or goes on, so that the debrief tells time by it. */
  open(): void {
    this.logOf()?.append({ type: 'opened', clock: this.#event.elapsed });
  }

  /** Ends the drill's log, once any set-up or verify is over. The cluster stays as it is. */
  close(): void {
    const { round } = this.#event;
    this.#closing = Promise.allSettled([this.work, this.verifying])
      .then(() => endDrill(this.venue.slot))
      .then(() => this.#refresh(round))
      .catch(() => {});
  }

  /** Teammates who ask at once share one answer. A fix is timed from when it was asked about. */
  verify(): Promise<Report> {
    const { stage, log } = this.#drill();
    const [{ play }, { elapsed, round }] = [this, this.#event];
    const judge = async () => {
      const report = await verify(stage);
      await harvest(this.venue.slot, stage.site);
      if (stage !== this.stage || log.file !== unendedLog(this.venue.slot)?.file)
        throw refusal('The drill was reset or ended meanwhile.');
      log.append({ type: 'verified', ...report });
      if (report.status === 'solved') play.solvedAt ??= elapsed;
      this.#refresh(round);
      await this.#event.save();
      return report;
    };
    this.verifying ??= judge().finally(() => (this.verifying = undefined));
    return this.verifying;
  }

  dueHint(): Promise<DueHint> {
    const { stage, log } = this.#drill();
    return dueHint(stage, log);
  }

  takeHint(hint: DueHint, cost: number): void {
    const { log } = this.#drill();
    // Two teammates may have been offered the same one.
    const isTaken = eventsOf(log.read(), 'hint').some(
      ({ fault, stage }) => fault === hint.fault && stage === hint.stage,
    );
    if (!isTaken) takeHint(log, hint, cost);
    this.#refresh();
  }

  /** One may be added to each outage, until it is solved. */
  get extras(): Extra[] {
    const { bill } = this.#event;
    const { stage } = this;
    if (stage?.plan.scenario !== bill.scenario || this.play.solvedAt !== undefined) return [];
    if (this.#extras?.stage !== stage) this.#extras = { stage, list: bill.extras(stage.plan.setting) };
    return this.#extras.list;
  }

  async addFault(id: string): Promise<void> {
    const { stage, log } = this.#drill();
    const extra = this.extras.find((each) => each.id === id);
    if (!extra || this.isAdding) throw refusal(`That fault cannot be added for ${this.record.name} now.`);
    const worse = stageOf(
      stage.site,
      { scenario: extra.scenario, seed: stage.scene.seed, images: stage.scene.images },
      this.venue.desk,
    );
    this.isAdding = true;
    await addFault(worse, id, log).finally(() => (this.isAdding = false));
    if (this.stage === stage) this.stage = worse;
  }

  /** Keeps the light up to date, and the facilitator's details while someone reads them. */
  async watch(signal: AbortSignal, isObserved: () => boolean): Promise<void> {
    const repeat = async (look: (stage: Stage) => Promise<void>, gap: (tookMs: number) => number) => {
      while (!signal.aborted) {
        const began = performance.now();
        if (this.stage && this.#event.isRunning) await look(this.stage).catch(() => {});
        await pause(gap(performance.now() - began));
      }
    };
    const traffic = async (stage: Stage) => {
      const light = await pulse(stage);
      if (stage === this.stage) this.#show(light);
    };
    const details = async (stage: Stage) => {
      if (!isObserved()) return;
      await harvest(this.venue.slot, stage.site);
      this.#refresh();
      this.remaining = (await presentFaults(stage)).map(({ id }) => id);
    };
    // A team with a very long log is looked at less often, and so cannot take the server from the others.
    await Promise.all([
      repeat(traffic, () => (this.light === 'up' ? 4000 : 700)),
      repeat(details, (tookMs) => Math.min(3000 + 5 * tookMs, 30_000)),
    ]);
  }

  #drill(): { stage: Stage; log: DrillLog } {
    const log = this.logOf();
    if (!this.stage || !log)
      throw refusal(`The drill of ${this.record.name} is ${this.work ? 'being set up' : 'not running'}.`);
    return { stage: this.stage, log };
  }

  #show(light: Light): void {
    this.light = light;
    if (this.#event.isOver) return;
    const { strip } = this.play;
    const at = Math.round(this.#event.elapsed);
    if (strip.at(-1)?.[0] === at) strip.pop();
    if (strip.at(-1)?.[1] !== light) strip.push([at, light]);
  }

  #refresh(round = this.#event.round): void {
    const log = this.logOf(round);
    this.summaries[round] = log && summarize(log);
  }
}
