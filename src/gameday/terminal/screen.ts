import serialize from '@xterm/addon-serialize';
import headless from '@xterm/headless';
import type { Size } from '../../kube/streams.ts';

const limits = { scrollback: 500, repeats: 500, sliceBytes: 256 };

/** A few bytes can tell a terminal to repeat one of these two billion times. */
const repeatable = [...'bSTLMIZ'];

/** What a shell's terminal shows, for a browser that joins or reloads. Its methods take effect in the order of their calls. */
export class Screen {
  readonly #terminal: InstanceType<typeof headless.Terminal>;
  readonly #serializer = new serialize.SerializeAddon();

  constructor({ columns: cols, rows }: Size) {
    this.#terminal = new headless.Terminal({
      cols,
      rows,
      scrollback: limits.scrollback,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.#terminal.loadAddon(this.#serializer);
    for (const final of repeatable)
      this.#terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > limits.repeats);
  }

  /** The terminal lets other work run only between two writes, so those are short. */
  write(output: Buffer): void {
    for (let start = 0; start < output.length; start += limits.sliceBytes)
      this.#terminal.write(output.subarray(start, start + limits.sliceBytes));
  }

  resize({ columns, rows }: Size): void {
    this.whenWritten(() => this.#terminal.resize(columns, rows));
  }

  whenWritten(action: () => void): void {
    this.#terminal.write('', action);
  }

  /** The output that gives a new terminal the same content, cursor and modes. */
  get output(): Buffer {
    return Buffer.from(this.#serializer.serialize());
  }
}
