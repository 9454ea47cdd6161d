import type { Channel, Size } from '../kube/streams.ts';
import { scaled } from '../util/deadline.ts';

export const sandboxHome = '/home/player';

/** In the sandbox, this port on loopback leads to the API server. */
export const sandboxApiPort = 6443;

export interface SandboxContainer {
  /** With a size, the program gets a terminal. */
  open(command: string[], size?: Size): Promise<Channel>;
}

/**
 * The two containers of a team. They share their loopback, and nothing else. Players have shells in the first, and
 * never on this machine. Only the sidecar has credentials, and faultdrill's own commands run there.
 */
export interface Sandbox {
  players: SandboxContainer;
  sidecar: SandboxContainer;
  /** Creates the containers, unless they are running. */
  ensure(): Promise<void>;
  /** Removes the containers, with all their files and processes. */
  remove(): Promise<void>;
  /** Puts Helm into both containers. It is missing where their image has Helm. */
  installHelm?(): Promise<void>;
  /** The kubeconfig's `cluster` entry for use in the sidecar. */
  apiServer(): Promise<Record<string, string | undefined>>;
  /** It is missing where the drill has no node. */
  nodes?: NodeSessions;
}

/** A process in the players' container that waits for the output of a command on a node. */
export interface NodeCommandRequest {
  /** The default is the control plane's node. */
  name?: string;
  command: string[];
  /** With a size, the command gets a terminal. */
  size?: Size;
  /** The process writes to this path with `.in` added, and reads from it with `.out` added. Both are named pipes. */
  pipes: string;
  pid: number;
}

/** What players run as root on the nodes. */
export interface NodeSessions {
  openShell(size: Size, name?: string): Promise<Channel>;
  /** Returns the command's exit status. If the process that asked for it ends first, the command is killed. */
  run(request: NodeCommandRequest): Promise<number>;
  /** Kills every shell and command with all that they started, also those of an earlier server. */
  endAll(): Promise<void>;
}

const limits = { seconds: 60, bytes: 4 * 2 ** 20 };

/** Reads a script up to a zero byte, and prints its output, its status and its errors, with zero bytes between. */
const runner = `IFS= read -r -d '' script; errors=$(mktemp); (set -e; eval "$script") </dev/null 2>"$errors"; printf '\\0%s\\0' $?; cat "$errors"; rm "$errors"`;

/** Runs a script and returns its standard output. In the players' container, it may hang or print anything. */
export async function runIn(container: SandboxContainer, script: string): Promise<string> {
  const channel = await container.open(['bash', '-c', runner]);
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise<void>((resolve) => {
    setTimeout(resolve, scaled(limits.seconds) * 1000).unref();
    channel.output.on('end', resolve).on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limits.bytes) resolve();
      else chunks.push(chunk);
    });
    channel.write(`${script}\0`);
  });
  channel.close();
  const [output = '', status, errors = ''] = String(Buffer.concat(chunks)).split('\0');
  if (status === '0') return output;
  throw new Error(status ? errors.trim() || `exit status ${status}` : "The team's terminal did not answer.");
}
