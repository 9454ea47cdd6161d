import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { execa } from 'execa';
import { engine, engineEnv, hasImage } from '../../cluster/engine.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { overrideVariable } from '../../cluster/images/public.ts';
import { recorded } from '../../cluster/node-history.ts';
import { findNode } from '../../cluster/node-names.ts';
import { adminKubeconfig, nodeName, nodeNames, nodePort, readCluster, terminalName } from '../../cluster/record.ts';
import type { Artifacts } from '../../cluster/supplies/supply.ts';
import type { Tools } from '../../cluster/tools.ts';
import type { Channel, Size } from '../../kube/streams.ts';
import { locked } from '../../util/lock.ts';
import { exit, Problem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { type Sandbox, sandboxHome } from '../sandbox.ts';

/** A container beside the node, so it survives a stopped kubelet, a reset and a new cluster. */
export function containerSandbox(directory: DrillDirectory, { tools, terminal, helm }: Artifacts): Sandbox {
  const [name, node] = [terminalName(directory), nodeName(directory)];
  const install = async (program: string, inputFile: string) => {
    const script = `mkdir -p ~/.bin; cat >~/.bin/${program}; chmod +x ~/.bin/${program}`;
    await engine(tools, ['exec', '--interactive', name, 'sh', '-ec', script], { inputFile });
  };
  return {
    installHelm: async () => install('helm', await helm('engine')),
    async ensure() {
      const isRunning = await engine(tools, ['inspect', '--format', '{{.State.Running}}', name]).catch(() => 'absent');
      if (isRunning === 'true') return;
      if (isRunning !== 'absent') await engine(tools, ['rm', '--force', name]);
      await locked(join(directory.home.state, 'terminal-image'), 'loading an image', 600, async () => {
        await terminal.pull?.();
        if (!(await hasImage(tools, terminal.name)))
          await engine(tools, ['load'], { inputFile: await terminal.archive(), seconds: 600 });
      });
      const forward = `while :; do socat TCP-LISTEN:${nodePort},bind=127.0.0.1,fork,reuseaddr TCP:${node}:${nodePort}; sleep 1; done 2>/dev/null`;
      const settings = {
        name,
        hostname: 'terminal',
        network: 'kind',
        label: `faultdrill/home=${directory.home.id}`,
        user: '1000:1000',
        'cap-drop': 'ALL',
        'security-opt': 'no-new-privileges',
        cpus: '1',
        memory: '512m',
        'pids-limit': '400',
        tmpfs: `${sandboxHome}:exec,mode=1777,size=200m`,
        env: `HOME=${sandboxHome}`,
        entrypoint: 'bash',
      };
      const flags = Object.entries(settings).flatMap(([flag, value]) => [`--${flag}`, value]);
      await engine(tools, ['run', ...(tools.containerFlags ?? []), '--detach', ...flags, terminal.name, '-c', forward]);
      const has = (program: string) => engine(tools, ['exec', name, 'sh', '-c', `command -v ${program} || true`]);
      if (!(await has('script'))) {
        await engine(tools, ['rm', '--force', name]);
        throw new Problem(
          `${terminal.name} has no \`script\` program, so a team's terminal would stay empty.`,
          `${overrideVariable('terminal')} must name an image with bash, git, socat and util-linux's script.`,
          exit.usage,
        );
      }
      if (await has('kubectl')) return;
      const copy = join(directory.path, 'kubectl');
      await engine(tools, ['exec', node, 'cat', '/usr/bin/kubectl'], { outputFile: copy });
      await install('kubectl', copy);
      await rm(copy);
    },
    open: async (command, size) =>
      size ? withTerminal(tools, name, command.join(' '), size) : exec(tools, name, command),
    async openOnNode(size, wanted) {
      const container = findNode(nodeNames(directory, readCluster(directory)?.nodeCount), wanted);
      return withTerminal(tools, container, recorded([]).map(quote).join(' '), size);
    },
    async apiServer() {
      const { clusters } = JSON.parse(readFileSync(adminKubeconfig(directory), 'utf8'));
      return { ...clusters[0].cluster, server: `https://${node}:6443` };
    },
  };
}

function exec(tools: Tools, container: string, command: string[]): Channel {
  const child = execa(tools.engine, ['exec', '--interactive', container, ...command], {
    env: engineEnv(tools),
    stderr: 'ignore',
    buffer: false,
    reject: false,
  });
  // execa would otherwise start the stream and drop its first output, before the caller has added a listener.
  const output = child.stdout.pipe(new PassThrough());
  return {
    output,
    write: (data) => void (child.stdin.writableLength < 2 ** 20 && child.stdin.write(data)),
    resize: () => {},
    close: () => void child.kill('SIGKILL'),
  };
}

/** `docker exec --tty` needs a terminal on our side, which needs a native module. So `script` creates one in the container. */
function withTerminal(tools: Tools, container: string, command: string, size: Size): Channel {
  const ttyFile = `/dev/shm/tty-${randomUUID()}`;
  const sttySize = ({ columns, rows }: Size) => `cols ${columns} rows ${rows}`;
  const inner = `tty >${ttyFile}; stty ${sttySize(size)}; exec ${command}`;
  const channel = exec(tools, container, [
    'env',
    'TERM=xterm-256color',
    'SHELL=/bin/bash',
    'script',
    '-qfc',
    inner,
    '/dev/null',
  ]);
  let [wanted, resizing] = [size, Promise.resolve()];
  return {
    ...channel,
    resize(next) {
      wanted = next;
      resizing = resizing.then(async () => {
        if (wanted === next)
          await engine(tools, ['exec', container, 'sh', '-c', `stty -F "$(cat ${ttyFile})" ${sttySize(next)}`]).catch(
            () => {},
          );
      });
    },
  };
}
