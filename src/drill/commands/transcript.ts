// Cuts what a terminal shows into commands. The shell marks the start and the end of each with an escape sequence that
// terminals ignore. The first mark has the command line.

export interface Typed {
  at: string;
  endedAt: string;
  line: string;
  /** What it printed, with the time of each part. */
  output: { at: string; text: string }[];
  /** Set if it printed more than that. */
  isCut?: boolean;
}

const markBegins = '\x1b]7717;';
/** A mark may arrive `lateMs` after its command has made its first request. */
const limits = { markCharacters: 20_000, outputCharacters: 2_000_000, partMs: 1000, lateMs: 200 };

/** For `printf`. With no argument, it is the mark of an end. */
export const markFormat = '\\033]7717;%s\\007';

export class Transcript {
  readonly #decoder = new TextDecoder();
  readonly #onCommand: (command: Typed) => void;
  #unread = '';
  #command?: Omit<Typed, 'endedAt'>;
  #size = 0;
  #endedAt = 0;

  constructor(onCommand: (command: Typed) => void) {
    this.#onCommand = onCommand;
  }

  write(chunk: Uint8Array): void {
    let rest = this.#unread + this.#decoder.decode(chunk, { stream: true });
    for (;;) {
      const start = rest.indexOf(markBegins);
      const end = start < 0 ? -1 : rest.indexOf('\x07', start);
      if (end < 0) {
        // A chunk may end inside a mark.
        const last = start < 0 ? rest.lastIndexOf('\x1b') : start;
        const isOpen =
          last >= 0 &&
          rest.length - last < limits.markCharacters &&
          (start >= 0 || markBegins.startsWith(rest.slice(last)));
        this.#print(isOpen ? rest.slice(0, last) : rest);
        this.#unread = isOpen ? rest.slice(last) : '';
        return;
      }
      this.#print(rest.slice(0, start));
      this.end();
      const line = rest
        .slice(start + markBegins.length, end)
        .replaceAll('\r', '')
        .trim();
      const at = new Date(Math.max(this.#endedAt, Date.now() - limits.lateMs)).toISOString();
      if (line) [this.#command, this.#size] = [{ at, line, output: [] }, 0];
      rest = rest.slice(end + 1);
    }
  }

  /** Ends the command that is running, if one is. */
  end(): void {
    const command = this.#command;
    this.#command = undefined;
    if (!command) return;
    this.#endedAt = Date.now();
    this.#onCommand({ ...command, endedAt: new Date(this.#endedAt).toISOString() });
  }

  #print(text: string): void {
    const command = this.#command;
    if (!command || !text) return;
    this.#size += text.length;
    const last = command.output.at(-1);
    if (this.#size > limits.outputCharacters) command.isCut = true;
    else if (last && (Date.now() - Date.parse(last.at) < limits.partMs || !last.text.includes('\n'))) last.text += text;
    else command.output.push({ at: new Date().toISOString(), text });
  }
}
