import { mostNodes } from '../../api/nodes.ts';
import { shortName } from '../../cluster/node-names.ts';
import { nodeNames } from '../../cluster/record.ts';
import type { Transcript } from '../../drill/commands/transcript.ts';
import type { Channel, Size } from '../../kube/streams.ts';
import { Screen } from './screen.ts';

/** `node` is the control plane's node, and a worker has its short name. */
export const nodeShellIds = ['node', ...nodeNames({ cluster: '' }, mostNodes).slice(1).map(shortName)];
/** Shell 1 is the one that the team shares. */
const ownShellIds = ['2', '3', '4', '5', '6'];
export const shellIds = ['1', ...ownShellIds, ...nodeShellIds];

const limits = { viewers: 32, bytesPerSecond: 1_000_000 };

/** A browser that shows a shell. */
export interface Viewer {
  /** How much fits in its window. A viewer without a size only watches. */
  size?: Size;
  /** Tells it the size that the shell has. */
  resize(size: Size): void;
  show(output: Buffer): void;
  end(): void;
}

interface Shell {
  channel: Promise<Channel>;
  size: Size;
  viewers: Set<Viewer>;
  screen: Screen;
  /** The viewers that have been sent the screen, and so get all further output. */
  shown: WeakSet<Viewer>;
}

/** A team's shells. A shell keeps running while no browser shows it, and several teammates can share one. */
export class Shells {
  readonly #open: (id: string, size: Size) => Promise<Channel>;
  readonly #transcribe?: () => Transcript;
  readonly #shells = new Map<string, Shell>();
  /** When each shell was last given to a player who has not opened it yet. */
  readonly #reservedAt = new Map<string, number>();

  constructor(open: (id: string, size: Size) => Promise<Channel>, transcribe?: () => Transcript) {
    this.#open = open;
    this.#transcribe = transcribe;
  }

  get list(): { id: string; viewers: number }[] {
    return [...this.#shells].map(([id, { viewers }]) => ({
      id,
      viewers: [...viewers].filter(({ size }) => size).length,
    }));
  }

  /** Returns the id of a shell that nobody has, and that nobody else gets in the next seconds. */
  reserve(): string | undefined {
    const isReserved = (id: string) => performance.now() - (this.#reservedAt.get(id) ?? -Infinity) < 5000;
    const free = ownShellIds.find((id) => !this.#shells.has(id) && !isReserved(id));
    if (free) this.#reservedAt.set(free, performance.now());
    return free;
  }

  /** Only a viewer with a size starts a shell. Those who watch are counted apart, so they cannot keep a team out. */
  async join(id: string, viewer: Viewer): Promise<Channel> {
    const all = [...this.#shells.values()].flatMap(({ viewers }) => [...viewers]);
    if (all.filter(({ size }) => Boolean(size) === Boolean(viewer.size)).length >= limits.viewers)
      throw new Error(`A team may have at most ${limits.viewers} terminals open. Close a tab.`);
    const shell = this.#shells.get(id) ?? (viewer.size && this.#start(id, viewer.size));
    if (!shell) throw new Error('They have not opened this terminal yet.');
    shell.viewers.add(viewer);
    viewer.resize(shell.size);
    this.fit(id);
    shell.screen.whenWritten(() => {
      viewer.show(shell.screen.output);
      shell.shown.add(viewer);
    });
    return shell.channel;
  }

  leave(id: string, viewer: Viewer): void {
    this.#shells.get(id)?.viewers.delete(viewer);
    this.fit(id);
  }

  /** Gives the shell the largest size that fits in every window that can type into it. */
  fit(id: string): void {
    const shell = this.#shells.get(id);
    const sizes = [...(shell?.viewers ?? [])].flatMap(({ size }) => size ?? []);
    if (!shell || sizes.length === 0) return;
    const least = (key: keyof Size) => Math.min(...sizes.map((each) => each[key]));
    const size = { columns: least('columns'), rows: least('rows') };
    if (size.columns === shell.size.columns && size.rows === shell.size.rows) return;
    shell.size = size;
    shell.screen.resize(size);
    for (const viewer of shell.viewers) viewer.resize(size);
    shell.channel.then(
      (channel) => channel.resize(size),
      () => {},
    );
  }

  close(): void {
    for (const [id, shell] of this.#shells) {
      this.#forget(id, shell);
      shell.channel.then(
        (open) => open.close(),
        () => {},
      );
    }
  }

  #forget(id: string, shell: Shell): void {
    if (this.#shells.get(id) === shell) this.#shells.delete(id);
    for (const viewer of shell.viewers) viewer.end();
    shell.viewers.clear();
  }

  #start(id: string, size: Size): Shell {
    const shell: Shell = {
      channel: this.#open(id, size),
      size,
      viewers: new Set(),
      screen: new Screen(size),
      shown: new WeakSet(),
    };
    this.#shells.set(id, shell);
    const broadcast = ({ output }: Channel) => {
      const transcript = this.#transcribe?.();
      output.on('end', () => transcript?.end());
      output.on('end', () => shell.screen.whenWritten(() => this.#forget(id, shell)));
      output.on('data', (chunk: Buffer) => {
        const began = performance.now();
        output.pause();
        transcript?.write(chunk);
        shell.screen.write(chunk);
        shell.screen.whenWritten(() => {
          for (const viewer of shell.viewers) if (shell.shown.has(viewer)) viewer.show(chunk);
          // Limit the rate, so that an endless loop in one team's shell cannot slow the server down for other teams.
          const rest = Math.max(
            (1000 * chunk.length) / limits.bytesPerSecond,
            Math.min(2 * (performance.now() - began), 1000),
          );
          setTimeout(() => output.resume(), rest);
        });
      });
    };
    shell.channel.then(broadcast, () => this.#shells.get(id) === shell && this.#shells.delete(id));
    return shell;
  }
}
