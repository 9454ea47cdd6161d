import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { engine, hasImage } from '../../cluster/engine.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { overrideVariable } from '../../cluster/images/public.ts';
import { removeTerminal } from '../../cluster/lifecycle/remove.ts';
import { adminKubeconfig, nodeName, nodePort, sidecarName, terminalName } from '../../cluster/record.ts';
import type { Artifacts } from '../../cluster/supplies/supply.ts';
import { readKubeconfig } from '../../kube/access.ts';
import { locked } from '../../util/lock.ts';
import { UsageProblem } from '../../util/problem.ts';
import { type Sandbox, type SandboxContainer, sandboxHome } from '../sandbox.ts';
import { channelTo, terminalTo } from './exec.ts';
import { nodeSessions } from './node-sessions.ts';

/** Containers beside the node, so they survive a stopped kubelet, a reset and a new cluster. */
export function containerSandbox(directory: DrillDirectory, { tools, terminal, helm }: Artifacts): Sandbox {
  const [players, sidecar, node] = [terminalName(directory), sidecarName(directory), nodeName(directory)];
  const has = (name: string, program: string) =>
    engine(tools, ['exec', name, 'sh', '-c', `command -v ${program} || true`]);
  const install = async (name: string, program: string, inputFile: string) => {
    const script = `mkdir -p ~/.bin; cd ~/.bin; cat >.new; chmod +x .new; mv .new ${program}`;
    await engine(tools, ['exec', '--interactive', name, 'sh', '-ec', script], { inputFile });
  };
  const isRunning = async (name: string) =>
    (await engine(tools, ['inspect', '--format', '{{.State.Running}}', name]).catch(() => '')) === 'true';

  async function create(name: string, network: Record<string, string>, script: string): Promise<void> {
    await locked(join(directory.home.state, 'terminal-image'), 'loading an image', 600, async () => {
      await terminal.pull?.();
      if (!(await hasImage(tools, terminal.name)))
        await engine(tools, ['load'], { inputFile: await terminal.archive(), seconds: 600 });
    });
    const settings = {
      name,
      ...network,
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
    await engine(tools, ['run', ...(tools.containerFlags ?? []), '--detach', ...flags, terminal.name, '-c', script]);
    if (await has(name, 'kubectl')) return;
    const copy = join(directory.path, 'kubectl');
    await engine(tools, ['exec', node, 'cat', '/usr/bin/kubectl'], { outputFile: copy });
    await install(name, 'kubectl', copy);
    await rm(copy);
  }

  async function createForPlayers(): Promise<void> {
    await removeTerminal(directory, tools);
    const forward = `while :; do socat TCP-LISTEN:${nodePort},bind=127.0.0.1,fork,reuseaddr TCP:${node}:${nodePort}; sleep 1; done 2>/dev/null`;
    await create(players, { hostname: 'terminal', network: 'kind' }, forward);
    if (await has(players, 'script')) return;
    await removeTerminal(directory, tools);
    throw new UsageProblem(
      `${terminal.name} has no \`script\` program, so a team's terminal would stay empty.`,
      `${overrideVariable('terminal')} must name an image with bash, git, socat and util-linux's script.`,
    );
  }

  const containerAt = (name: string): SandboxContainer => ({
    open: async (command, size) =>
      size ? terminalTo(tools, name, command.join(' '), size) : channelTo(tools, name, command),
  });
  return {
    players: containerAt(players),
    sidecar: containerAt(sidecar),
    nodes: nodeSessions(directory, tools),
    async ensure() {
      if (!(await isRunning(players))) await createForPlayers();
      if (await isRunning(sidecar)) return;
      await engine(tools, ['rm', '--force', sidecar]).catch(() => {});
      await create(sidecar, { network: `container:${players}` }, 'while :; do sleep 3600 & wait; done');
    },
    remove: () => removeTerminal(directory, tools),
    async installHelm() {
      const file = await helm('engine');
      await Promise.all([players, sidecar].map((name) => install(name, 'helm', file)));
    },
    async apiServer() {
      const { clusters } = readKubeconfig(adminKubeconfig(directory));
      return { ...clusters[0].cluster, server: `https://${node}:6443` };
    },
  };
}
