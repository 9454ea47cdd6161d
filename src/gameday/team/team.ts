import { basename, join } from 'node:path';
import type { Scenario } from '../../api/scenario.ts';
import type { AddableFault } from '../../catalogue/addable.ts';
import type { Debrief } from '../../debrief/debrief.ts';
import { addFault } from '../../drill/lifecycle/add-fault.ts';
import type { DrillOptions, ScenarioSelection } from '../../drill/lifecycle/options.ts';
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
import { type Report, trafficFlows } from '../../drill/store/verdict.ts';
import { checksOverTime } from '../../drill/verify/confirm.ts';
import { presentFaults } from '../../drill/verify/gate.ts';
import { type DueHint, takeHint } from '../../drill/verify/hint.ts';
import type { Announce } from '../../drill/verify/observe.ts';
import { verify } from '../../drill/verify/verify.ts';
import { openEnvironment } from '../../environment/open.ts';
import { messageOf, Problem } from '../../util/problem.ts';
import { repeat } from '../../util/repeat.ts';
import type { Attempt, TeamRecord, TrafficStatus } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import type { CommandResult, Requester } from '../terminal/requests.ts';
import { Terminal } from '../terminal/terminal.ts';
import type { CurrentRound } from './current-round.ts';
import { ActionQueue, type TeamAction } from './queue.ts';
import { debriefFrom, type Summary, summarize } from './summary.ts';
import { checkTraffic } from './traffic.ts';

/** Runs `faultdrill ARGS` for a team that typed it in its terminal. */
type RunCommand = (team: Team, args: string[], requester: Requester) => Promise<CommandResult>;

/** The actions that change the running app. */
const changes = ['adding-fault', 'picking', 'handing-in'] as const satisfies TeamAction[];
type Change = (typeof changes)[number];

/** One team's drill. No method waits for another team. */
export class Team {
  readonly record: TeamRecord;
  readonly #event: CurrentRound;
  readonly #runCommand: RunCommand;
  /** By round, that of the attempt which earns the round's points. */
  readonly summaries: (Summary | undefined)[];
  /** The connections to the team's cluster and terminals that its link or its kubeconfig has opened. */
  readonly connections = new Set<{ destroy(): void }>();
  readonly queue = new ActionQueue();
  /** These two change when a stage gives the team another cluster. */
  drillOptions!: DrillOptions;
  terminal!: Terminal;
  drill?: RunningDrill;
  /** Why the last set-up failed, and how to fix that if it is known. */
  problem?: string;
  traffic: TrafficStatus = 'unknown';
  /** The ids of the faults that are still present. */
  remainingFaults?: string[];
  /** What the running `verify` has said that it will do to the app. */
  disruption?: string;
  /** The summaries of a round's other stages. */
  readonly #stageSummaries = new WeakMap<Attempt, Summary>();
  readonly #addable = new WeakMap<RunningDrill, AddableFault[]>();

  constructor(record: TeamRecord, drillOptions: DrillOptions, event: CurrentRound, runCommand: RunCommand) {
    this.record = record;
    this.#event = event;
    this.#runCommand = runCommand;
    this.moveTo(drillOptions);
    this.summaries = record.plays.map((attempt) => this.logNamed(attempt?.log)).map((log) => log && summarize(log));
  }

  /** The team's attempt at the current stage. */
  get attempt(): Attempt {
    return this.#event.kind.attemptOf(this.record);
  }

  get isBeingSetUp(): boolean {
    return this.queue.actions.includes('setting-up');
  }

  get isVerifying(): boolean {
    return this.queue.actions.includes('verifying');
  }

  get activity(): Change | undefined {
    return changes.find((change) => this.queue.actions.includes(change));
  }

  get log(): DrillLog | undefined {
    return this.logNamed(this.attempt.log);
  }

  get summary(): Summary | undefined {
    return this.summaries[this.record.plays.indexOf(this.attempt)] ?? this.#stageSummaries.get(this.attempt);
  }

  get hasAccess(): boolean {
    const { kind, allowsClusterAccess } = this.#event;
    return allowsClusterAccess && kind.allowsAccess(this.record, Boolean(this.drill) && !this.isBeingSetUp);
  }

  /** The logs of all teams are in one folder. */
  logNamed(name: string | undefined): DrillLog | undefined {
    return name ? new DrillLog(join(this.drillOptions.directory.history ?? '', name)) : undefined;
  }

  debriefOf(attempt: Attempt | undefined): Debrief | undefined {
    const log = this.logNamed(attempt?.log);
    return log && { ...debriefFrom(log), diagnosis: attempt?.diagnosis || null };
  }

  /** Gives the team this cluster, with a terminal for it. */
  moveTo(drillOptions: DrillOptions): void {
    if (drillOptions.directory === this.drillOptions?.directory) return;
    this.terminal?.close();
    this.terminal = new Terminal(drillOptions, {
      runCommand: (args, requester) => this.#runCommand(this, args, requester),
      repair: () => this.repairTerminal(),
    });
    this.drillOptions = { ...drillOptions, shell: this.terminal.shell };
  }

  /** Replaces `drill` with the result of `getDrill`. Meanwhile `drill` is unset. A failure sets `problem`. */
  setUp(getDrill: () => Promise<RunningDrill | undefined>): Promise<void> {
    return this.queue.run('setting-up', async () => {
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
    });
  }

  /** Starts the drill, or resets it if it is running. */
  async startOrReset(selection: ScenarioSelection): Promise<RunningDrill> {
    const { attempt, log, drillOptions } = this;
    if (log && openLog(drillOptions.directory)?.file === log.file) return resetDrill(drillOptions, selection);
    const earlier = log?.read() ?? [];
    const drill = await startDrill(drillOptions, selection);
    // After `down` the cluster is new, but the round continues with the events of its earlier log.
    await latestLog(drillOptions.directory)?.continueFrom(earlier);
    this.useLatestLog(attempt);
    return drill;
  }

  useLatestLog(attempt = this.attempt): void {
    const log = latestLog(this.drillOptions.directory);
    attempt.log = log && basename(log.file);
  }

  /** Connects to the drill that an earlier process left. Returns undefined only if the drill is certainly gone. */
  async reconnect(): Promise<RunningDrill | undefined> {
    const { directory, shell } = this.drillOptions;
    const { spec, kind } = this.#event;
    const events = this.log?.read() ?? [];
    const ready = currentOutage(events);
    const environment = ready && (await openEnvironment(directory));
    if (!ready || !environment || !(await environment.exists())) return undefined;
    const { scenario, choice } = kind.selectionOn(kind.ownerOfCluster(this.record));
    const { kubernetes } = eventsOf(events, 'started')[0] ?? {};
    const connect = (played: Scenario) =>
      connectDrill(environment, { scenario: played, seed: choice.seed, images: ready.images, kubernetes }, shell);
    const added = spec.addableFaults(connect(scenario).plan.params).find(({ id }) => addedFaults(events).includes(id));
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
    if (plan.app.repository)
      await shell.asPlayer(`test ! -e ${shell.workspace}/.git || exit 0\n${workspaceScript(plan)}`);
  }

  /** Logs the round's clock when it starts or resumes, so that the debrief can give its times on that clock. */
  logClock(): void {
    this.log?.append({ type: 'opened', clock: this.#event.elapsed });
    this.#updateSummary();
  }

  /** If the disk is full, the clock still stops. */
  logPause(): void {
    try {
      this.log?.append({ type: 'closed', clock: this.#event.elapsed });
    } catch {}
  }

  /** Ends the team's connections and processes, and makes its downloaded kubeconfigs useless. */
  endAccess(): Promise<void> {
    this.record.kubeToken = undefined;
    for (const connection of this.connections) connection.destroy();
    return this.terminal.endProcesses();
  }

  /** Ends the team's access at once, and closes the drill's log in its turn. The cluster is not changed. */
  endDrill(): void {
    const [{ attempt }, accessEnded] = [this, Promise.allSettled([this.endAccess()])];
    const end = async () => {
      await accessEnded;
      await endDrill(this.drillOptions.directory);
      this.#updateSummary(attempt);
    };
    this.queue.run('ending', end).catch(() => {});
  }

  /** Teammates who verify at the same time share one report. A fix counts from the time of the request. */
  verify(print?: Announce): Promise<Report> {
    const [{ log }, { attempt }, { isJudged }] = [this.#requireDrill(), this, this.#event.kind.stage];
    // A fault that is being added comes before this, and so must its time.
    const askedAt = this.activity ? undefined : new Date();
    return this.queue.share('verifying', async () => {
      const [drill, at] = [this.drill as RunningDrill, askedAt ?? new Date()];
      const report = await verify(drill, undefined, (sentence) => {
        this.disruption = sentence;
        return print?.(sentence);
      }).finally(() => (this.disruption = undefined));
      if (report.status !== 'unknown' && attempt === this.attempt)
        this.#recordTraffic(trafficFlows(report) ? 'up' : 'down');
      if (!isJudged) return report;
      await recordVerdict(log, drill, report, at);
      const summary = this.#updateSummary(attempt);
      attempt.solvedAt ??= summary?.solvedSeconds ?? undefined;
      await this.#event.save();
      return report;
    });
  }

  /** Finds the hint that is due. The team takes it if `costOf` gives a cost. `taken` is how many hints it had before. */
  hint(costOf: (hint: DueHint, taken: number) => number | undefined = () => undefined) {
    const [{ log }, { attempt }, { kind }] = [this.#requireDrill(), this, this.#event];
    return this.queue.run('hint', async () => {
      const hint = await kind.dueHint(this.drill as RunningDrill, log);
      const taken = eventsOf(log.read(), 'hint').length;
      const cost = costOf(hint, taken);
      if (cost !== undefined) takeHint(log, hint, cost);
      this.#updateSummary(attempt);
      return { ...hint, taken, isGiven: cost !== undefined };
    });
  }

  /** The facilitator may add one fault to each outage, until the team has solved the round. */
  get addableFaults(): AddableFault[] {
    const [{ drill }, { spec }] = [this, this.#event];
    if (drill?.plan.scenario !== spec.scenario || this.attempt.solvedAt !== undefined) return [];
    if (!this.#addable.has(drill)) this.#addable.set(drill, spec.addableFaults(drill.plan.params));
    return this.#addable.get(drill) ?? [];
  }

  async addFault(id: string): Promise<void> {
    const [{ log }, { attempt }] = [this.#requireDrill(), this];
    await this.change('adding-fault', async (drill) => {
      // A verdict that came first may have solved the round.
      const fault = this.addableFaults.find((each) => each.id === id);
      if (!fault) throw notAllowed(`That fault cannot be added for ${this.record.name} now.`);
      const input = { ...drill.plan.params, scenario: fault.scenario };
      const withFault = connectDrill(drill.environment, input, this.drillOptions.shell);
      await addFault(withFault, id, log);
      this.drill = withFault;
      this.#updateSummary(attempt);
    });
  }

  /** A second change is refused while one is in the queue, because it is most often a double click. */
  async change<T>(action: Change, work: (drill: RunningDrill) => Promise<T>): Promise<T> {
    this.#requireDrill();
    if (this.activity) throw notAllowed('The last request is still being carried out.', 'Wait for it.');
    return this.queue.run(action, () => work(this.drill as RunningDrill));
  }

  /** Keeps `traffic` and the team's token up to date, and the details that a facilitator's page shows while one is open. */
  async monitor(signal: AbortSignal, isFacilitatorActive: () => boolean): Promise<void> {
    const whileRunning = (update: (drill: RunningDrill) => Promise<void>) => () =>
      this.#event.isRunning && this.drill && update(this.drill);
    const updateTraffic = async (drill: RunningDrill) => {
      // `verify` may replace pods on purpose. And a measurement that began before a fix can end, with a timeout, after it.
      if (this.isVerifying) return;
      const verdict = this.summary?.verifies;
      const status = await checkTraffic(drill);
      if (drill === this.drill && !this.isVerifying && verdict === this.summary?.verifies) this.#recordTraffic(status);
    };
    const updateDetails = async (drill: RunningDrill) => {
      if (!isFacilitatorActive()) return;
      await recordActivity(this.drillOptions.directory, drill.environment);
      this.#updateSummary();
      if (this.#event.kind.stage.hasPlannedFaults)
        this.remainingFaults = (await presentFaults(drill)).map(({ id }) => id);
    };
    const renewToken = () => this.drill?.environment.renewToken?.().then(() => this.terminal.updateToken());
    await Promise.all([
      repeat(signal, whileRunning(updateTraffic), () => (this.traffic === 'up' ? 4000 : 700)),
      // A team with a very long log is updated less often, so that it cannot slow the server down for other teams.
      repeat(signal, whileRunning(updateDetails), (tookMs) => Math.min(3000 + 5 * tookMs, 30_000)),
      repeat(signal, renewToken, () => 30_000),
    ]);
  }

  /** Only a set-up takes the drill away. So an action that passes this still has a drill when its turn comes. */
  #requireDrill(): { log: DrillLog } {
    const { drill, log, isBeingSetUp } = this;
    if (!drill || !log || isBeingSetUp)
      throw notAllowed(`The drill of ${this.record.name} is ${isBeingSetUp ? 'being set up' : 'not running'}.`);
    return { log };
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
    if (isChange && status !== 'unknown' && !isHidden) this.log?.append({ type: 'traffic', flows: status === 'up' });
  }

  #updateSummary(attempt = this.attempt): Summary | undefined {
    const log = this.logNamed(attempt.log);
    if (!log) return undefined;
    const [summary, round] = [summarize(log), this.record.plays.indexOf(attempt)];
    if (round < 0) this.#stageSummaries.set(attempt, summary);
    else this.summaries[round] = summary;
    return summary;
  }
}
