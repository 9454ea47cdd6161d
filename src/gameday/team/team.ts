import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { ScenarioParams } from '../../api/params.ts';
import type { Scenario } from '../../api/scenario.ts';
import type { AddableFault } from '../../catalogue/addable.ts';
import { addFault } from '../../drill/lifecycle/add-fault.ts';
import { collectAudit } from '../../drill/lifecycle/collect-audit.ts';
import type { DrillOptions, ScenarioSelection } from '../../drill/lifecycle/options.ts';
import { resetDrill } from '../../drill/lifecycle/reset.ts';
import { startDrill } from '../../drill/lifecycle/start.ts';
import { endDrill } from '../../drill/lifecycle/stop.ts';
import { workspaceScript } from '../../drill/plan/repository.ts';
import { connectDrill, type RunningDrill } from '../../drill/running.ts';
import { latestLog, openLog } from '../../drill/store/current.ts';
import { addedFaults, currentOutage, eventsOf } from '../../drill/store/events.ts';
import { DrillLog } from '../../drill/store/log.ts';
import type { Report } from '../../drill/store/verdict.ts';
import { type DueHint, dueHint, takeHint } from '../../drill/verify/hint.ts';
import { presentFaults, verify } from '../../drill/verify/verify.ts';
import { openEnvironment } from '../../environment/open.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { Play, TeamRecord, TrafficStatus } from '../event/state.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { type Summary, summarize } from './summary.ts';
import { checkTraffic } from './traffic.ts';

/** What is played in one round. */
export interface RoundSpec extends ScenarioSelection {
  extras(params: ScenarioParams): AddableFault[];
}

/** What a team needs to know of the event. */
export interface RoundInPlay {
  readonly round: number;
  readonly spec: RoundSpec;
  readonly elapsed: number;
  readonly isRunning: boolean;
  readonly isOver: boolean;
  save(): Promise<void>;
}

export const refusal = (what: string, next = ''): Problem => new Problem(what, next, exit.usage);

/** One team's drill. Nothing here waits on another team. */
export class Team {
  readonly record: TeamRecord;
  readonly drillOptions: DrillOptions;
  readonly terminal: Terminal;
  readonly #event: RoundInPlay;
  /** By round. */
  readonly summaries: (Summary | undefined)[];
  drill?: RunningDrill;
  /** The set-up that is under way. It never rejects. */
  work?: Promise<void>;
  /** Why the last set-up failed, and the cure where one is known. */
  problem?: string;
  light: TrafficStatus = 'unknown';
  /** The ids of the faults that are still present. */
  remaining?: string[];
  verifying?: Promise<Report>;
  isAdding = false;
  #closing?: Promise<void>;
  #extras?: { drill: RunningDrill; list: AddableFault[] };

  constructor(record: TeamRecord, drillOptions: DrillOptions, terminal: Terminal, event: RoundInPlay) {
    this.record = record;
    this.drillOptions = { ...drillOptions, shell: terminal.shell };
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
    return name ? new DrillLog(join(this.drillOptions.directory.history ?? '', name)) : undefined;
  }

  /** Runs a set-up after any before it. Meanwhile the team has no stage, and if it fails, a problem. */
  setUp(how: () => Promise<RunningDrill | undefined>): Promise<void> {
    const work = Promise.all([this.work, this.#closing]).then(async () => {
      Object.assign(this, { drill: undefined, problem: undefined, remaining: undefined });
      this.#show('unknown');
      try {
        this.drill = await how();
        if (this.drill) this.#show(await checkTraffic(this.drill));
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
  async breakAfresh(): Promise<RunningDrill> {
    const { spec, round } = this.#event;
    const { play, drillOptions } = this;
    if (play.log && openLog(drillOptions.directory)?.file === this.logOf(round)?.file)
      return resetDrill(drillOptions, spec);
    const earlier = this.logOf()?.read() ?? [];
    const drill = await startDrill(drillOptions, spec);
    const log = latestLog(drillOptions.directory);
    // After `down` the cluster is a new one, but the round goes on.
    await log?.continueFrom(earlier);
    play.log = log && basename(log.file);
    return drill;
  }

  /** Takes the drill up where an earlier process left it. It gives nothing only if the drill is surely gone. */
  async rejoin(): Promise<RunningDrill | undefined> {
    const { directory, shell } = this.drillOptions;
    const events = this.logOf()?.read() ?? [];
    const ready = currentOutage(events);
    const environment = ready && (await openEnvironment(directory));
    if (!ready || !environment || !(await environment.exists())) return undefined;
    const { scenario, choice, extras } = this.#event.spec;
    const { kubernetes } = eventsOf(events, 'started')[0] ?? {};
    const connect = (played: Scenario) =>
      connectDrill(environment, { scenario: played, seed: choice.seed, images: ready.images, kubernetes }, shell);
    const added = extras(connect(scenario).plan.params).find(({ id }) => addedFaults(events).includes(id));
    const drill = connect(added?.scenario ?? scenario);
    // It is tried again when someone opens a shell.
    await this.refit(drill).catch(() => {});
    return drill;
  }

  /** Makes the terminal whole again. The repository is written anew only if it was lost. */
  async refit(drill = this.drill): Promise<void> {
    if (!drill) throw refusal('Your drill is being set up.');
    const { environment, shell, plan } = drill;
    await environment.writeKubeconfig(plan.params.namespace);
    await shell.prepare(plan.params);
    if (plan.app.repository) await shell.sh(`test ! -e ${shell.workspace}/.git || exit 0\n${workspaceScript(plan)}`);
  }

  /** Notes what the round's clock says as it starts or goes on, so that the debrief tells time by it. */
  open(): void {
    this.logOf()?.append({ type: 'opened', clock: this.#event.elapsed });
  }

  /** Ends the drill's log, once any set-up or verify is over. The cluster stays as it is. */
  close(): void {
    const { round } = this.#event;
    this.#closing = Promise.allSettled([this.work, this.verifying])
      .then(() => endDrill(this.drillOptions.directory))
      .then(() => this.#refresh(round))
      .catch(() => {});
  }

  /** Teammates who ask at once share one answer. A fix is timed from when it was asked about. */
  verify(): Promise<Report> {
    const { drill, log } = this.#drill();
    const [{ play }, { elapsed, round }] = [this, this.#event];
    const judge = async () => {
      const report = await verify(drill);
      await collectAudit(this.drillOptions.directory, drill.environment);
      if (drill !== this.drill || log.file !== openLog(this.drillOptions.directory)?.file)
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
    const { drill, log } = this.#drill();
    return dueHint(drill, log);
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
  get extras(): AddableFault[] {
    const { spec } = this.#event;
    const { drill } = this;
    if (drill?.plan.scenario !== spec.scenario || this.play.solvedAt !== undefined) return [];
    if (this.#extras?.drill !== drill) this.#extras = { drill, list: spec.extras(drill.plan.params) };
    return this.#extras.list;
  }

  async addFault(id: string): Promise<void> {
    const { drill, log } = this.#drill();
    const extra = this.extras.find((each) => each.id === id);
    if (!extra || this.isAdding) throw refusal(`That fault cannot be added for ${this.record.name} now.`);
    const worse = connectDrill(
      drill.environment,
      { ...drill.plan.params, scenario: extra.scenario },
      this.drillOptions.shell,
    );
    this.isAdding = true;
    await addFault(worse, id, log).finally(() => (this.isAdding = false));
    if (this.drill === drill) this.drill = worse;
  }

  /** Keeps the light up to date, and the facilitator's details while someone reads them. */
  async watch(signal: AbortSignal, isObserved: () => boolean): Promise<void> {
    const repeat = async (look: (drill: RunningDrill) => Promise<void>, gap: (tookMs: number) => number) => {
      while (!signal.aborted) {
        const began = performance.now();
        if (this.drill && this.#event.isRunning) await look(this.drill).catch(() => {});
        await pause(gap(performance.now() - began));
      }
    };
    const traffic = async (drill: RunningDrill) => {
      const light = await checkTraffic(drill);
      if (drill === this.drill) this.#show(light);
    };
    const details = async (drill: RunningDrill) => {
      if (!isObserved()) return;
      await collectAudit(this.drillOptions.directory, drill.environment);
      this.#refresh();
      this.remaining = (await presentFaults(drill)).map(({ id }) => id);
    };
    // A team with a very long log is looked at less often, and so cannot take the server from the others.
    await Promise.all([
      repeat(traffic, () => (this.light === 'up' ? 4000 : 700)),
      repeat(details, (tookMs) => Math.min(3000 + 5 * tookMs, 30_000)),
    ]);
  }

  #drill(): { drill: RunningDrill; log: DrillLog } {
    const log = this.logOf();
    if (!this.drill || !log)
      throw refusal(`The drill of ${this.record.name} is ${this.work ? 'being set up' : 'not running'}.`);
    return { drill: this.drill, log };
  }

  #show(light: TrafficStatus): void {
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
