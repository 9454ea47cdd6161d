import { existsSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { messageOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { type RoundInPlay, type RoundSpec, refusal, Team } from '../team/team.ts';
import { relay } from '../terminal/commands.ts';
import { Terminal } from '../terminal/terminal.ts';
import { type EventState, saveState } from './state.ts';

export interface GameDayOptions {
  folder: string;
  /** One for each round. */
  specs: RoundSpec[];
  /** One for each team. */
  drillOptions: DrillOptions[];
  /** How many teams are set up at a time. */
  atOnce: number;
  progress: Progress;
}

/** The rounds and their clock. */
export class GameDay implements RoundInPlay {
  readonly state: EventState;
  readonly specs: RoundSpec[];
  readonly teams: Team[];
  readonly #options: GameDayOptions;
  readonly #closed = new AbortController();
  /** When `state.elapsed` was last right. */
  #tick = performance.now();
  #observedUntil = 0;
  /** Set until the teams have been taken up again. */
  #held = true;

  constructor(state: EventState, options: GameDayOptions) {
    this.state = state;
    this.specs = options.specs;
    this.#options = options;
    this.teams = state.teams.map((record, index) => {
      const drillOptions = options.drillOptions[index] as DrillOptions;
      const team: Team = new Team(
        record,
        drillOptions,
        new Terminal(drillOptions, { answer: (words) => relay(this, team, words), refit: () => team.refit() }),
        this,
      );
      return team;
    });
  }

  get round(): number {
    return this.state.round;
  }

  get spec(): RoundSpec {
    return this.specs[this.round] as RoundSpec;
  }

  get rules(): EventState['rounds'][number] {
    return this.state.rounds[this.round] as EventState['rounds'][number];
  }

  get seconds(): number {
    return (this.rules.minutes + this.rules.addedMinutes) * 60;
  }

  get isRunning(): boolean {
    return this.state.phase === 'running';
  }

  get isOver(): boolean {
    return ['ended', 'finished'].includes(this.state.phase);
  }

  /** Players may reach their cluster while the clock runs, and to look around once the round is over. */
  get isOpen(): boolean {
    return this.isRunning || this.state.phase === 'ended';
  }

  /** The clock stands still while there is no server. */
  get elapsed(): number {
    return Math.min(
      this.state.elapsed + (this.isRunning && !this.#held ? (performance.now() - this.#tick) / 1000 : 0),
      this.seconds,
    );
  }

  async save(): Promise<void> {
    this.#enter(this.state.phase);
    await saveState(this.#options.folder, this.state);
  }

  /** Takes up what an earlier process left, and sets up every team that has no drill. */
  async begin(): Promise<void> {
    const { phase } = this.state;
    if (phase === 'finished')
      return this.teams.some(({ drillOptions }) => existsSync(drillOptions.directory.path))
        ? this.#clearUp()
        : undefined;
    await Promise.all(this.teams.map((team) => team.setUp(() => team.rejoin())));
    if (phase === 'ended') for (const team of this.teams) team.close();
    const without = phase === 'ended' ? [] : this.teams.filter(({ drill, problem }) => !drill && !problem);
    const rebuilt = this.#breakAll(without);
    // In mid-round, those who can play do not wait for those who cannot.
    if (phase === 'ready' || without.length === this.teams.length) await rebuilt;
    this.#held = false;
    this.#tick = performance.now();
    if (this.isRunning) for (const team of this.teams) team.open();
    for (const team of this.teams) void team.watch(this.#closed.signal, () => performance.now() < this.#observedUntil);
    setInterval(() => {
      if (!this.isRunning) return;
      if (this.elapsed >= this.seconds) this.#enter('paused');
      // With a full disk the round goes on, and the next save that works catches up.
      this.save().catch(() => {});
    }, 1000).unref();
  }

  /** Says that a facilitator's page is open. */
  observe(): void {
    this.#observedUntil = performance.now() + 15_000;
  }

  /** Opens the round for all at once, or resumes it. A team that is still being set up joins when it can. */
  start(): void {
    this.#expect('ready', 'paused');
    if (this.elapsed >= this.seconds) throw refusal('Time is up.', 'Extend the round, or end it.');
    if (!this.teams.some(({ drill }) => drill)) throw refusal('No team is ready yet.');
    this.#enter('running');
    for (const team of this.teams) team.open();
  }

  pause(): void {
    this.#expect('running');
    this.#enter('paused');
  }

  extend(minutes: number): void {
    this.#expect('ready', 'running', 'paused');
    const wasUp = this.elapsed >= this.seconds;
    this.#enter(this.state.phase);
    this.rules.addedMinutes += minutes;
    if (wasUp) this.#enter('running');
  }

  reset(team: Team): void {
    this.#expect('ready', 'running', 'paused');
    if (team.work || team.isAdding) throw refusal(`The drill of ${team.record.name} is being changed already.`);
    void team.setUp(() => team.breakAfresh());
  }

  /** Closes the round, which opens its debriefs. */
  end(): void {
    this.#expect('ready', 'running', 'paused');
    this.#enter('ended');
    for (const team of this.teams) team.close();
  }

  /** Sets up the next round or, after the last, removes all that the event made. */
  next(): void {
    // Refused before a round has begun, so that a second click does not skip it.
    this.#expect('running', 'paused', 'ended');
    if (this.state.phase !== 'ended') this.end();
    if (this.round === this.specs.length - 1) return void this.finish();
    Object.assign(this.state, { round: this.round + 1, phase: 'ready', elapsed: 0 });
    void this.#breakAll(this.teams);
  }

  finish(): void {
    if (this.state.phase !== 'ended') this.end();
    this.#enter('finished');
    this.#closed.abort();
    void this.#clearUp();
  }

  async #clearUp(): Promise<void> {
    const { progress, drillOptions } = this.#options;
    await Promise.all(this.teams.map((team) => team.setUp(async () => void team.terminal.close())));
    const directories = drillOptions.map(({ directory }) => directory);
    await tearDown((drillOptions[0] as DrillOptions).directory.home, directories, progress).then(
      () =>
        progress.note(
          'The event is over, and all that it made is removed. Its results stay here until you press Ctrl-C.',
        ),
      (error) => progress.note(`Not everything could be removed: ${messageOf(error)} Run \`faultdrill down\`.`),
    );
  }

  /** A team that takes far longer than it should gives up its turn, and goes on beside the next. */
  async #breakAll(teams: Team[]): Promise<void> {
    const { atOnce, progress } = this.#options;
    const turns: Promise<unknown>[] = [];
    const all = teams.map((team, index) => {
      const turn = Promise.resolve(turns[index - atOnce]);
      const work = team.setUp(() =>
        turn.then(() => progress.step(`Preparing ${team.record.name}`, () => team.breakAfresh())),
      );
      turns.push(turn.then(() => Promise.race([work, pause(60_000, undefined, { ref: false })])));
      return work;
    });
    await Promise.all(all);
  }

  #enter(phase: EventState['phase']): void {
    this.state.elapsed = this.elapsed;
    this.#tick = performance.now();
    this.state.phase = phase;
  }

  #expect(...phases: EventState['phase'][]): void {
    if (!phases.includes(this.state.phase))
      throw refusal(`That cannot be done while the round is ${this.state.phase}.`);
  }
}
