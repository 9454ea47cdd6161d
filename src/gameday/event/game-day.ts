import { existsSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { messageOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { notAllowed } from '../not-allowed.ts';
import type { CurrentRound, RoundSpec } from '../team/current-round.ts';
import { Team } from '../team/team.ts';
import { runCommand } from '../terminal/commands.ts';
import type { PlannedRound, RoundKind } from './round-kind.ts';
import { type EventState, type Phase, type RoundRecord, saveState, type TeamRecord } from './state.ts';

export interface GameDayOptions {
  folder: string;
  /** Where the facilitator saves what a team has made. */
  scenariosFolder: string;
  /** One for each round. */
  specs: PlannedRound[];
  /** One for each team. */
  drillOptions: DrillOptions[];
  /** How many teams are set up at a time. */
  concurrency: number;
  progress: Progress;
}

/** The rounds and their clock. */
export class GameDay implements CurrentRound {
  readonly state: EventState;
  readonly specs: RoundSpec[];
  readonly teams: Team[];
  readonly scenariosFolder: string;
  /** By round. */
  readonly kinds: RoundKind[];
  readonly #options: GameDayOptions;
  readonly #finished = new AbortController();
  /** When `state.elapsed` was last updated. */
  #clockUpdatedAt = performance.now();
  #facilitatorActiveUntil = 0;
  /** The clock does not run until `load` has reconnected to the teams' drills. */
  #isLoading = true;

  constructor(state: EventState, options: GameDayOptions) {
    this.state = state;
    this.specs = options.specs;
    this.scenariosFolder = options.scenariosFolder;
    this.#options = options;
    const { folder } = options;
    this.kinds = options.specs.map((spec, round) =>
      spec.createKind({
        event: this,
        round,
        spec,
        record: state.rounds[round] as RoundRecord,
        teams: state.teams,
        folder,
      }),
    );
    this.teams = state.teams.map(
      (record) =>
        new Team(record, this.#drillOptionsOf(record), this, (team, ...rest) => runCommand(this, team, ...rest)),
    );
  }

  get round(): number {
    return this.state.round;
  }

  get spec(): RoundSpec {
    return this.specs[this.round] as RoundSpec;
  }

  get record(): RoundRecord {
    return this.state.rounds[this.round] as RoundRecord;
  }

  get kind(): RoundKind {
    return this.kinds[this.round] as RoundKind;
  }

  /** The length of the current stage, including added time. */
  get seconds(): number {
    return (this.kind.stage.minutes + this.record.addedMinutes) * 60;
  }

  get isRunning(): boolean {
    return this.state.phase === 'running';
  }

  get isOver(): boolean {
    return ['ended', 'finished'].includes(this.state.phase);
  }

  /** Players may reach their cluster while the clock runs, and again after the round has ended. */
  get allowsClusterAccess(): boolean {
    return this.isRunning || this.state.phase === 'ended';
  }

  /** Seconds on the round's clock. Time does not count while no server is running. */
  get elapsed(): number {
    return Math.min(
      this.state.elapsed + (this.isRunning && !this.#isLoading ? (performance.now() - this.#clockUpdatedAt) / 1000 : 0),
      this.seconds,
    );
  }

  teamOf(record: TeamRecord): Team {
    return this.teams[this.state.teams.indexOf(record)] as Team;
  }

  async save(): Promise<void> {
    this.#updateClock();
    await saveState(this.#options.folder, this.state);
  }

  /** Reconnects to the drills that an earlier process left, starts the missing ones, and then lets the clock run. */
  async load(): Promise<void> {
    const { phase } = this.state;
    if (phase === 'finished')
      return this.teams.some(({ drillOptions }) => existsSync(drillOptions.directory.path))
        ? this.#cleanUp()
        : undefined;
    await Promise.all(this.teams.map((team) => team.setUp(() => team.reconnect())));
    if (phase === 'ended') for (const team of this.teams) team.endDrill();
    const withoutDrill = phase === 'ended' ? [] : this.teams.filter(({ drill, problem }) => !drill && !problem);
    const started = this.#startDrills(withoutDrill);
    // In the middle of a round, teams that still have their drill do not wait for the others.
    if (phase === 'ready' || withoutDrill.length === this.teams.length) await started;
    this.#isLoading = false;
    this.#clockUpdatedAt = performance.now();
    if (this.isRunning) for (const team of this.teams) team.logClock();
    for (const team of this.teams)
      void team.monitor(this.#finished.signal, () => performance.now() < this.#facilitatorActiveUntil);
    setInterval(() => {
      if (!this.isRunning) return;
      if (this.elapsed >= this.seconds) this.#setPhase('paused');
      // If the disk is full, the round continues. The next successful save writes the whole state.
      this.save().catch(() => {});
    }, 1000).unref();
  }

  /** Records that a facilitator's page is open. The details for that page are collected only while it is. */
  markFacilitatorActive(): void {
    this.#facilitatorActiveUntil = performance.now() + 15_000;
  }

  /** Starts or resumes the round for all teams. A team that is still being set up joins when it is ready. */
  start(): void {
    this.#requirePhase('ready', 'paused');
    if (this.elapsed >= this.seconds) throw notAllowed('Time is up.', 'Extend the round, or end it.');
    if (!this.teams.some(({ drill }) => drill)) throw notAllowed('No team is ready yet.');
    this.#runClock();
  }

  pause(): void {
    this.#requirePhase('running');
    this.#setPhase('paused');
  }

  extend(minutes: number): void {
    this.#requirePhase('ready', 'running', 'paused');
    const wasTimeUp = this.elapsed >= this.seconds;
    this.#updateClock();
    this.record.addedMinutes += minutes;
    if (wasTimeUp) this.#runClock();
  }

  reset(team: Team): void {
    this.#requirePhase('ready', 'running', 'paused');
    if (team.isBeingSetUp) throw notAllowed(`The drill of ${team.record.name} is already being changed.`);
    void team.setUp(() => this.kind.setUp(team));
  }

  /** Ends the round, which makes its debriefs available. If it has another stage, it sets that up instead. */
  end(): void {
    this.#requirePhase('ready', 'running', 'paused');
    const { stage, nextStage } = this.kind;
    if (nextStage && this.state.phase === 'ready')
      throw notAllowed('This stage has not started.', 'Start it first, or skip the rest of the round.');
    // What a team is doing may decide whether another stage follows.
    const busy = !stage.isLast && this.teams.find(({ queue }) => queue.actions.length > 0);
    if (busy) throw notAllowed(`${busy.record.name} is being set up or checked.`, 'Try again in a moment.');
    if (nextStage) this.#beginNextStage();
    else this.skip();
  }

  /** Ends the round, whatever stages are left. */
  skip(): void {
    this.#requirePhase('ready', 'running', 'paused');
    this.#setPhase('ended');
    for (const team of this.teams) team.endDrill();
  }

  /** Sets up the next round. After the last round, it finishes the event. */
  next(): void {
    // Not allowed before a round has started, so that a double click does not skip a round.
    this.#requirePhase('running', 'paused', 'ended');
    if (this.state.phase !== 'ended') this.skip();
    if (this.round === this.specs.length - 1) return void this.finish();
    Object.assign(this.state, { round: this.round + 1, phase: 'ready', elapsed: 0 });
    void this.#startDrills(this.teams);
  }

  /** Ends the event, and removes its clusters or namespaces. */
  finish(): void {
    if (this.state.phase !== 'ended') this.skip();
    this.#setPhase('finished');
    this.#finished.abort();
    void this.#cleanUp();
  }

  #beginNextStage(): void {
    this.#setPhase('ready');
    for (const team of this.teams) team.endDrill();
    this.kind.beginNextStage?.();
    this.record.addedMinutes = 0;
    this.state.elapsed = 0;
    // If the server is killed, it must not take the clusters for those of the last stage.
    void this.#startDrills(
      this.teams,
      this.save().catch(() => {}),
    );
  }

  #drillOptionsOf(team: TeamRecord): DrillOptions {
    const owner = this.kind.ownerOfCluster(team);
    return this.#options.drillOptions[this.state.teams.indexOf(owner)] as DrillOptions;
  }

  async #cleanUp(): Promise<void> {
    const { progress, drillOptions } = this.#options;
    await Promise.all(this.teams.map((team) => team.setUp(async () => void team.terminal.close())));
    const directories = drillOptions.map(({ directory }) => directory);
    await tearDown((drillOptions[0] as DrillOptions).directory.home, directories, progress).then(
      () =>
        progress.note(
          'The event is over, and everything that it created has been removed. The results are served until you press Ctrl-C.',
        ),
      (error) =>
        progress.note(`Not everything could be removed: ${messageOf(error)} Run \`faultdrill down --event FILE\`.`),
    );
  }

  /** Sets up `concurrency` teams at a time. If a team takes more than a minute, the next one starts without waiting for it. */
  async #startDrills(teams: Team[], first?: Promise<void>): Promise<void> {
    const { concurrency, progress } = this.#options;
    // A team's next cluster may still be in use by another team.
    const released = new Map(this.teams.map((team) => [team.drillOptions.directory, team.queue.idle()]));
    const turns: Promise<unknown>[] = [];
    const all = teams.map((team, index) => {
      const drillOptions = this.#drillOptionsOf(team.record);
      const turn = Promise.resolve(turns[index - concurrency]);
      const work = team.setUp(async () => {
        team.moveTo(drillOptions);
        await Promise.all([first, turn, released.get(drillOptions.directory)]);
        return progress.step(`Preparing ${team.record.name}`, () => this.kind.setUp(team));
      });
      turns.push(turn.then(() => Promise.race([work, pause(60_000, undefined, { ref: false })])));
      return work;
    });
    await Promise.all(all);
  }

  #runClock(): void {
    this.#setPhase('running');
    for (const team of this.teams) team.logClock();
  }

  #updateClock(): void {
    this.state.elapsed = this.elapsed;
    this.#clockUpdatedAt = performance.now();
  }

  #setPhase(phase: Phase): void {
    this.#updateClock();
    if (this.isRunning && phase !== 'running') for (const team of this.teams) team.logPause();
    this.state.phase = phase;
  }

  #requirePhase(...phases: Phase[]): void {
    if (!phases.includes(this.state.phase))
      throw notAllowed(`That cannot be done while the round is ${this.state.phase}.`);
  }
}
