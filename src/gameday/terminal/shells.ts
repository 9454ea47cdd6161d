import { mostNodes } from '../../api/nodes.ts';
import { shortName } from '../../cluster/node-names.ts';
import { nodeNames } from '../../cluster/record.ts';
import type { Channel, Size } from '../../kube/streams.ts';

/** `node` is the control plane's node, and a worker has its short name. */
export const nodeShellIds = ['node', ...nodeNames({ cluster: '' }, mostNodes).slice(1).map(shortName)];
export const shellIds = ['1', '2', '3', '4', '5', '6', ...nodeShellIds];

const limits = { viewers: 32, replayBytes: 100_000, bytesPerSecond: 1_000_000 };

/** A browser that shows a shell. */
export interface Viewer {
  show(output: Buffer): void;
  end(): void;
}

interface Shell {
  channel: Promise<Channel>;
  viewers: Set<Viewer>;
  /** The shell's latest output, which is sent to a browser that joins or reloads. */
  replay: Buffer;
}

/** A team's shells. A shell keeps running while no browser shows it, and several teammates can share one. */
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
      throw new Error(`A team may have at most ${limits.viewers} terminals open. Close a tab.`);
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
    const broadcast = ({ output }: Channel) => {
      output.on('end', () => {
        this.#shells.delete(id);
        for (const viewer of shell.viewers) viewer.end();
      });
      output.on('data', (chunk: Buffer) => {
        shell.replay = Buffer.concat([shell.replay, chunk]).subarray(-limits.replayBytes);
        for (const viewer of shell.viewers) viewer.show(chunk);
        // Limit the rate, so that an endless loop in one team's shell cannot slow the server down for other teams.
        output.pause();
        setTimeout(() => output.resume(), (1000 * chunk.length) / limits.bytesPerSecond);
      });
    };
    shell.channel.then(broadcast, () => this.#shells.delete(id));
    return shell;
  }
}
