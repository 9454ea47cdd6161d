import type { Channel, Size } from '../kube/streams.ts';
import { scaled } from '../util/deadline.ts';

export const sandboxHome = '/home/player';

/** The container or pod that a team's shells run in. They never run directly on this machine. */
export interface Sandbox {
  /** Creates the sandbox, unless it is running. */
  ensure(): Promise<void>;
  /** Puts Helm into the sandbox. It is missing where the sandbox's image has Helm. */
  installHelm?(): Promise<void>;
  /** With a size, the program gets a terminal. */
  open(command: string[], size?: Size): Promise<Channel>;
  /** The kubeconfig's `cluster` entry for use inside the sandbox. */
  apiServer(): Promise<Record<string, string | undefined>>;
  /** Opens a root shell on a node, by default the control plane's. It is missing where the drill has no node. */
  openOnNode?(size: Size, name?: string): Promise<Channel>;
}

const limits = { seconds: 60, bytes: 4 * 2 ** 20 };

/** Reads a script up to a zero byte, and prints its output, its status and its errors, with zero bytes between. */
const runner = `IFS= read -r -d '' script; errors=$(mktemp); (set -e; eval "$script") </dev/null 2>"$errors"; printf '\\0%s\\0' $?; cat "$errors"; rm "$errors"`;

/** Runs a script in the sandbox and returns its standard output. Players control the sandbox, so it may hang or print anything. */
export async function runIn(sandbox: Sandbox, script: string): Promise<string> {
  const channel = await sandbox.open(['bash', '-c', runner]);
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
