import type { Channel, Size } from '../../kube/streams.ts';

export const shellIds = ['1', '2', '3', '4', '5', '6', 'node'];

const limits = { viewers: 32, replayBytes: 100_000, bytesPerSecond: 1_000_000 };

/** A browser that shows a shell. */
export interface Viewer {
  show(output: Buffer): void;
  end(): void;
}

interface Shell {
  channel: Promise<Channel>;
  viewers: Set<Viewer>;
  /** The end of what it printed, for whoever joins or reloads. */
  replay: Buffer;
}

/** A team's shells. Each goes on while nobody watches, and any number of teammates share it. */
export class Shells {
  readonly #open: (id: string, size: Size) => Promise<Channel>;
  readonly #shells = new Map<string, Shell>();

  constructor(open: (id: string, size: Size) => Promise<Channel>) {
    this.#open = open;
  }

  get list(): { id: string; viewers: number }[] {
    return [...this.#shells].map(([id, { viewers }]) => ({ id, viewers: viewers.size }));
  }

  async join(id: string, size: Size, viewer: Viewer): Promise<Channel> {
    if (this.list.reduce((sum, { viewers }) => sum + viewers, 0) >= limits.viewers)
      throw new Error(`A team may have ${limits.viewers} terminals on screen. Close a tab.`);
    const running = this.#shells.get(id);
    const shell = running ?? this.#start(id, size);
    shell.viewers.add(viewer);
    viewer.show(shell.replay);
    const channel = await shell.channel;
    if (running) channel.resize(size);
    return channel;
  }

  leave(id: string, viewer: Viewer): void {
    this.#shells.get(id)?.viewers.delete(viewer);
  }

  close(): void {
    for (const { channel } of this.#shells.values())
      channel.then(
        (open) => open.close(),
        () => {},
      );
  }

  #start(id: string, size: Size): Shell {
    const shell: Shell = { channel: this.#open(id, size), viewers: new Set(), replay: Buffer.alloc(0) };
    this.#shells.set(id, shell);
    const follow = ({ output }: Channel) => {
      output.on('end', () => {
        this.#shells.delete(id);
        for (const viewer of shell.viewers) viewer.end();
      });
      output.on('data', (chunk: Buffer) => {
        shell.replay = Buffer.concat([shell.replay, chunk]).subarray(-limits.replayBytes);
        for (const viewer of shell.viewers) viewer.show(chunk);
        // A runaway loop in one team's shell must not take the server from the others.
        output.pause();
        setTimeout(() => output.resume(), (1000 * chunk.length) / limits.bytesPerSecond);
      });
    };
    shell.channel.then(follow, () => this.#shells.delete(id));
    return shell;
  }
}
