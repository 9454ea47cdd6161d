// Runs programs in a container of the engine, and streams their input and output.
import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { execa } from 'execa';
import { engine, engineEnv } from '../../cluster/engine.ts';
import type { Tools } from '../../cluster/tools.ts';
import type { Channel, Size } from '../../kube/streams.ts';

export const spawnIn = (tools: Tools, container: string, command: string[]) =>
  execa(tools.engine, ['exec', '--interactive', container, ...command], {
    env: engineEnv(tools),
    stderr: 'ignore',
    buffer: false,
    reject: false,
  });

export function channelTo(tools: Tools, container: string, command: string[]): Channel {
  const child = spawnIn(tools, container, command);
  // execa would otherwise start the stream and drop its first output, before the caller has added a listener.
  const output = child.stdout.pipe(new PassThrough());
  return {
    output,
    write: (data) => void (child.stdin.writableLength < 2 ** 22 && child.stdin.write(data)),
    resize: () => {},
    close: () => void child.kill('SIGKILL'),
  };
}

const tagPrefix = '/dev/shm/tty-';

/** Every process of a session has this path in its environment. A terminal writes its device there. */
export const newTag = (): string => `${tagPrefix}${randomUUID()}`;

export const tagged = (tag: string): string => `FAULTDRILL_SESSION=${tag}`;

/** The engine leaves a command running when its client is killed. Without a tag, this kills every session. */
export async function killSessions(tools: Tools, container: string, tag = tagPrefix): Promise<void> {
  const script = `kill -KILL $(grep -lsz '^${tagged(tag)}' /proc/[0-9]*/environ | cut -d/ -f3) 2>/dev/null; true`;
  await engine(tools, ['exec', container, 'sh', '-c', script], { seconds: 15 });
}

const sttySize = ({ columns, rows }: Size): string => `cols ${columns} rows ${rows}`;

/** `docker exec --tty` needs a terminal on our side, which needs a native module. So `script` creates one in the container. */
export const inTerminal = (command: string, size: Size, tag: string): string[] => [
  ...['env', tagged(tag), 'TERM=xterm-256color', 'SHELL=/bin/bash', 'LANG=C.UTF-8'],
  ...['script', '-qefc', `tty >${tag}; stty iutf8 ${sttySize(size)}; exec ${command}`, '/dev/null'],
];

export function terminalTo(tools: Tools, container: string, command: string, size: Size): Channel {
  const tag = newTag();
  let [wanted, resizing] = [size, Promise.resolve()];
  return {
    ...channelTo(tools, container, inTerminal(command, size, tag)),
    resize(next) {
      wanted = next;
      // The terminal may not exist yet.
      const script = `for _ in $(seq 50); do [ -s ${tag} ] && break; sleep 0.1; done; stty -F "$(cat ${tag})" ${sttySize(next)}`;
      resizing = resizing.then(async () => {
        if (wanted === next) await engine(tools, ['exec', container, 'sh', '-c', script]).catch(() => {});
      });
    },
  };
}
