// Answers the `faultdrill` script in the players' container. It has no network route to the server, so it uses named pipes.
import { type NodeCommandRequest, runIn, type Sandbox, sandboxHome } from '../../environment/sandbox.ts';
import type { Channel } from '../../kube/streams.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { escapeControls } from '../../util/text.ts';
import { notAllowed } from '../not-allowed.ts';
import { writeCommand } from './sidecar.ts';

export interface CommandResult {
  text: string;
  status: number;
}

/** The process that a player started. */
export interface Requester {
  /** Shows a line before the command ends. */
  print(line: string): Promise<unknown>;
  /** Connects the process to a command on a node, or to a shell there, and returns the exit status. */
  runOnNode(what: Pick<NodeCommandRequest, 'name' | 'command'>): Promise<number>;
}

export type RunCommand = (args: string[], requester: Requester) => Promise<CommandResult>;

const limits = { atOnce: 16, requestBytes: 200_000 };

export class Requests {
  readonly #sandbox: Sandbox;
  readonly #runCommand: RunCommand;
  #listener?: Channel;
  #inProgress = 0;

  constructor(sandbox: Sandbox, runCommand: RunCommand) {
    this.#sandbox = sandbox;
    this.#runCommand = runCommand;
  }

  /** It creates a new pipe, because a killed server leaves a reader on the old one. */
  async listen(): Promise<void> {
    const script = 'cd ~/.faultdrill; rm -f requests; mkfifo requests; echo; exec cat <>requests';
    const listener = await this.#sandbox.players.open(['bash', '-c', script]);
    this.close();
    this.#listener = listener;
    let partialLine = '';
    listener.output.on('data', (chunk: Buffer) => {
      const lines = (partialLine + chunk).split('\n');
      partialLine = (lines.pop() ?? '').slice(0, limits.requestBytes);
      for (const line of lines) void this.#answer(line);
    });
    listener.output.on('end', () => {
      // Listen again, because a player can kill the reader, and a load balancer can drop an idle connection.
      setTimeout(() => this.#listener === listener && this.listen().catch(() => {}), 2000).unref();
    });
    // The empty line shows that the new pipe exists.
    await new Promise((resolve) => listener.output.once('data', resolve).once('end', resolve));
  }

  close(): void {
    const listener = this.#listener;
    this.#listener = undefined;
    listener?.close();
  }

  async #answer(line: string): Promise<void> {
    const [, id, pid, rows, columns, encoded = ''] =
      /^(\w{6}) (\d{1,9}) (\d{1,4}) (\d{1,4}) ([\w+/=]*)$/.exec(line) ?? [];
    // A few more are told why they are refused. The rest come from a loop, and get no answer.
    if (!id || this.#inProgress >= 2 * limits.atOnce) return;
    const pipes = `${sandboxHome}/.faultdrill/reply-${id}`;
    const send = (text: string, first = ':') =>
      runIn(this.#sandbox.players, `test -p ${pipes}; ${first}; echo ${quote(text)} 1<>${pipes}`).catch(() => {});
    const requester: Requester = {
      print: (text) => send(`#${escapeControls(text).replaceAll('\n', ' ')}`),
      runOnNode: async ({ name, command }) => {
        const { nodes } = this.#sandbox;
        if (!nodes)
          throw notAllowed(
            'This drill has no node access. On a shared cluster, every fault can be found with kubectl.',
          );
        const isShell = command.length === 0 && Number(rows) > 0;
        const size = isShell ? { rows: Number(rows), columns: Number(columns) } : undefined;
        await send(isShell ? 'shell' : 'command');
        return nodes.run({ name, command, size, pipes, pid: Number(pid) });
      },
    };
    const run = async () => {
      if (this.#inProgress > limits.atOnce)
        throw notAllowed(`Your team has ${limits.atOnce} faultdrill commands running. End one with Ctrl-C.`);
      return this.#runCommand(String(Buffer.from(encoded, 'base64')).split('\0').slice(0, -1), requester);
    };
    this.#inProgress += 1;
    const { text, status } = await run().catch((error) => ({
      text: escapeControls(`${messageOf(error)} ${error?.status === exit.usage ? error.next : ''}`.trim()),
      status: error instanceof Problem ? error.status : exit.environment,
    }));
    await send(String(status), writeCommand(`${pipes}.text`, text && `${text}\n`));
    this.#inProgress -= 1;
  }
}
