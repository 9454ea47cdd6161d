import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { Scenario } from '../../api/scenario.ts';
import type { AddableFault } from '../../catalogue/addable.ts';
import { addFault } from '../../drill/lifecycle/add-fault.ts';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import { resetDrill } from '../../drill/lifecycle/reset.ts';
import { startDrill } from '../../drill/lifecycle/start.ts';
import { endDrill } from '../../drill/lifecycle/stop.ts';
import { usesHelm } from '../../drill/plan/plan.ts';
import { workspaceScript } from '../../drill/plan/repository.ts';
import { recordActivity } from '../../drill/record/activity.ts';
import { recordVerdict } from '../../drill/record/changes.ts';
import { connectDrill, type RunningDrill } from '../../drill/running.ts';
import { latestLog, openLog } from '../../drill/store/current.ts';
import { addedFaults, currentOutage, eventsOf } from '../../drill/store/events.ts';
import { DrillLog } from '../../drill/store/log.ts';
import type { Report } from '../../drill/store/verdict.ts';
import { checksOverTime } from '../../drill/verify/confirm.ts';
import { type DueHint, dueHint, takeHint } from '../../drill/verify/hint.ts';
import type { Announce } from '../../drill/verify/observe.ts';
import { presentFaults, verify } from '../../drill/verify/verify.ts';
import { openEnvironment } from '../../environment/open.ts';
import { messageOf, Problem } from '../../util/problem.ts';
import type { CurrentRound } from '../event/round.ts';
import type { Attempt, TeamRecord, TrafficStatus } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import { type CommandResult, Terminal } from '../terminal/terminal.ts';
import { type Summary, summarize } from './summary.ts';
import { checkTraffic } from './traffic.ts';

/** Runs `faultdrill ARGS` for a team that typed it in its terminal. */
type RunCommand = (team: Team, args: string[], print: Announce) => Promise<CommandResult>;

/** One team's drill. No method waits for another team. */
export class Team {
  readonly record: TeamRecord;
  readonly drillOptions: DrillOptions;
  readonly terminal: Terminal;
  readonly #event: CurrentRound;
  /** By round. */
  readonly summaries: (Summary | undefined)[];
  drill?: RunningDrill;
  /** The set-up that is in progress. This promise never rejects. */
  pendingSetUp?: Promise<void>;
  /** Why the last set-up failed, and how to fix that if it is known. */
  problem?: string;
  traffic: TrafficStatus = 'unknown';
  /** The ids of the faults that are still present. */
  remainingFaults?: string[];
  verifying?: Promise<Report>;
  /** What the running `verify` has said that it will do to the app. */
  disruption?: string;
  isAddingFault = false;
  #endingRound?: Promise<void>;
  #addableFaults?: { drill: RunningDrill; list: AddableFault[] };

  constructor(record: TeamRecord, drillOptions: DrillOptions, event: CurrentRound, runCommand: RunCommand) {
    this.record = record;
    this.terminal = new Terminal(drillOptions, {
      runCommand: (args, print) => runCommand(this, args, print),
      repair: () => this.repairTerminal(),
    });
    this.drillOptions = { ...drillOptions, shell: this.terminal.shell };
    this.#event = event;
    this.summaries = record.plays.map((_attempt, round) => this.logOf(round)).map((log) => log && summarize(log));
  }

  /** The team's attempt at the current round. */
  get attempt(): Attempt {
    this.record.plays[this.#event.round] ??= { strip: [], diagnosis: '' };
    return this.record.plays[this.#event.round] as Attempt;
  }

  logOf(round = this.#event.round): DrillLog | undefined {
    const name = this.record.plays[round]?.log;
    return name ? new DrillLog(join(this.drillOptions.directory.history ?? '', name)) : undefined;
  }

  /** Replaces `drill` with the result of `getDrill`, after earlier set-ups. Meanwhile `drill` is unset. A failure sets `problem`. */
  setUp(getDrill: () => Promise<RunningDrill | undefined>): Promise<void> {
    const work = Promise.all([this.pendingSetUp, this.#endingRound]).then(async () => {
      Object.assign(this, { drill: undefined, problem: undefined, remainingFaults: undefined });
      this.#recordTraffic('unknown');
      try {
        this.drill = await getDrill();
        if (this.drill) this.#recordTraffic(await checkTraffic(this.drill));
        if (this.#event.isRunning) this.logClock();
        this.#updateSummary();
        await this.#event.save();
      } catch (error) {
        this.problem = error instanceof Problem ? `${error.message}\n${error.next}` : messageOf(error);
      }
      if (this.pendingSetUp === work) this.pendingSetUp = undefined;
    });
    this.pendingSetUp = work;
    return work;
  }

  /** Starts this round's drill, or resets it if it is running. */
  async startOrResetDrill(): Promise<RunningDrill> {
    const { spec, round } = this.#event;
    const { attempt, drillOptions } = this;
    if (attempt.log && openLog(drillOptions.directory)?.file === this.logOf(round)?.file)
      return resetDrill(drillOptions, spec);
    const earlier = this.logOf()?.read() ?? [];
    const drill = await startDrill(drillOptions, spec);
    const log = latestLog(drillOptions.directory);
    // After `down` the cluster is new, but the round continues with the events of its earlier log.
    await log?.continueFrom(earlier);
    attempt.log = log && basename(log.file);
    return drill;
  }

  /** Connects to the drill that an earlier process left. Returns undefined only if the drill is certainly gone. */
  async reconnect(): Promise<RunningDrill | undefined> {
    const { directory, shell } = this.drillOptions;
    const events = this.logOf()?.read() ?? [];
    const ready = currentOutage(events);
    const environment = ready && (await openEnvironment(directory));
    if (!ready || !environment || !(await environment.exists())) return undefined;
    const { scenario, choice, addableFaults } = this.#event.spec;
    const { kubernetes } = eventsOf(events, 'started')[0] ?? {};
    const connect = (played: Scenario) =>
      connectDrill(environment, { scenario: played, seed: choice.seed, images: ready.images, kubernetes }, shell);
    const added = addableFaults(connect(scenario).plan.params).find(({ id }) => addedFaults(events).includes(id));
    const drill = connect(added?.scenario ?? scenario);
    // If the repair fails, it is tried again when a player opens a shell.
    await this.repairTerminal(drill).catch(() => {});
    return drill;
  }

  /** Restores the sandbox and its files. The git repository is created again only if it is missing. */
  async repairTerminal(drill = this.drill): Promise<void> {
    if (!drill) throw notAllowed('Your drill is being set up.');
    const { environment, shell, plan } = drill;
    await environment.writeKubeconfig(plan.params.namespace);
    await shell.prepare(plan.params, usesHelm(plan));
    if (plan.app.repository) await shell.sh(`test ! -e ${shell.workspace}/.git || exit 0\n${workspaceScript(plan)}`);
  }

  /** Logs the round's clock when it starts or resumes, so that the debrief can give its times on that clock. */
  logClock(): void {
    this.logOf()?.append({ type: 'opened', clock: this.#event.elapsed });
  }

  /** Closes the drill's log after any set-up or verify has finished. The cluster is not changed. */
  endRound(): void {
    const { round } = this.#event;
    this.#endingRound = Promise.allSettled([this.pendingSetUp, this.verifying])
      .then(() => endDrill(this.drillOptions.directory))
      .then(() => this.#updateSummary(round))
      .catch(() => {});
  }

  /** Teammates who verify at the same time share one report. A fix counts from the time of the request. */
  verify(print?: Announce): Promise<Report> {
    const { drill, log } = this.#requireDrill();
    const { attempt } = this;
    const { round } = this.#event;
    const askedAt = new Date();
    const verifyAndLog = async () => {
      const report = await verify(drill, undefined, (sentence) => {
        this.disruption = sentence;
        return print?.(sentence);
      });
      if (drill !== this.drill || log.file !== openLog(this.drillOptions.directory)?.file)
        throw notAllowed('The drill was reset or ended while it was being verified.');
      await recordVerdict(log, drill.environment, report, askedAt);
      this.#updateSummary(round);
      attempt.solvedAt ??= this.summaries[round]?.solvedSeconds ?? undefined;
      await this.#event.save();
      return report;
    };
    this.verifying ??= verifyAndLog().finally(() =>
      Object.assign(this, { verifying: undefined, disruption: undefined }),
    );
    return this.verifying;
  }

  dueHint(): Promise<DueHint> {
    const { drill, log } = this.#requireDrill();
    return dueHint(drill, log);
  }

  takeHint(hint: DueHint, cost: number): void {
    const { log } = this.#requireDrill();
    // Two teammates may have been offered the same hint.
    const isTaken = eventsOf(log.read(), 'hint').some(
      ({ fault, stage }) => fault === hint.fault && stage === hint.stage,
    );
    if (!isTaken) takeHint(log, hint, cost);
    this.#updateSummary();
  }

  /** The facilitator may add one fault to each outage, until the team has solved the round. */
  get addableFaults(): AddableFault[] {
    const { spec } = this.#event;
    const { drill } = this;
    if (drill?.plan.scenario !== spec.scenario || this.attempt.solvedAt !== undefined) return [];
    if (this.#addableFaults?.drill !== drill)
      this.#addableFaults = { drill, list: spec.addableFaults(drill.plan.params) };
    return this.#addableFaults.list;
  }

  async addFault(id: string): Promise<void> {
    const { drill, log } = this.#requireDrill();
    const fault = this.addableFaults.find((each) => each.id === id);
    if (!fault || this.isAddingFault) throw notAllowed(`That fault cannot be added for ${this.record.name} now.`);
    const withFault = connectDrill(
      drill.environment,
      { ...drill.plan.params, scenario: fault.scenario },
      this.drillOptions.shell,
    );
    this.isAddingFault = true;
    await addFault(withFault, id, log).finally(() => (this.isAddingFault = false));
    if (this.drill === drill) this.drill = withFault;
  }

  /** Keeps `traffic` up to date. While a facilitator's page is open, it also updates the details that the page shows. */
  async monitor(signal: AbortSignal, isFacilitatorActive: () => boolean): Promise<void> {
    const repeat = async (update: (drill: RunningDrill) => Promise<void>, intervalMs: (tookMs: number) => number) => {
      while (!signal.aborted) {
        const began = performance.now();
        if (this.drill && this.#event.isRunning) await update(this.drill).catch(() => {});
        await pause(intervalMs(performance.now() - began));
      }
    };
    const updateTraffic = async (drill: RunningDrill) => {
      const status = await checkTraffic(drill);
      if (drill === this.drill) this.#recordTraffic(status);
    };
    const updateDetails = async (drill: RunningDrill) => {
      if (!isFacilitatorActive()) return;
      await recordActivity(this.drillOptions.directory, drill.environment);
      this.#updateSummary();
      this.remainingFaults = (await presentFaults(drill)).map(({ id }) => id);
    };
    // A team with a very long log is updated less often, so that it cannot slow the server down for other teams.
    await Promise.all([
      repeat(updateTraffic, () => (this.traffic === 'up' ? 4000 : 700)),
      repeat(updateDetails, (tookMs) => Math.min(3000 + 5 * tookMs, 30_000)),
    ]);
  }

  #requireDrill(): { drill: RunningDrill; log: DrillLog } {
    const log = this.logOf();
    if (!this.drill || !log)
      throw notAllowed(`The drill of ${this.record.name} is ${this.pendingSetUp ? 'being set up' : 'not running'}.`);
    return { drill: this.drill, log };
  }

  #recordTraffic(status: TrafficStatus): void {
    const isChange = this.traffic !== status;
    this.traffic = status;
    if (this.#event.isOver) return;
    const history = this.attempt.strip;
    const at = Math.round(this.#event.elapsed);
    if (history.at(-1)?.[0] === at) history.pop();
    if (history.at(-1)?.[1] !== status) history.push([at, status]);
    // Traffic that flows says nothing about a fault that shows only over time. Then only `verify` ends the outage.
    const plan = this.drill?.plan;
    const isHidden = status === 'up' && plan?.faults.some((fault) => checksOverTime(plan, fault).length > 0);
    if (isChange && status !== 'unknown' && !isHidden)
      this.logOf()?.append({ type: 'traffic', flows: status === 'up' });
  }

  #updateSummary(round = this.#event.round): void {
    const log = this.logOf(round);
    this.summaries[round] = log && summarize(log);
  }
}
