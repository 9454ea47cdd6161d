import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { nodePort } from '../../cluster/record.ts';
import { transcriptFor } from '../../drill/commands/spool.ts';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import type { PlayerShell, PlayerShellFactory } from '../../drill/shell/player-shell.ts';
import { bashCompletion, bashMarks, debugScript } from '../../drill/shell/scripts.ts';
import { runIn, type Sandbox, sandboxApiPort, sandboxHome } from '../../environment/sandbox.ts';
import type { Channel, Size } from '../../kube/streams.ts';
import { succeeds } from '../../util/succeeds.ts';
import { Requests, type RunCommand } from './requests.ts';
import { nodeShellIds, Shells } from './shells.ts';
import { proxyAnswers, Sidecar, workspace, writeCommand } from './sidecar.ts';

interface TerminalHandlers {
  /** Called when a player types `faultdrill ARGS`. */
  runCommand: RunCommand;
  /** Called when the sandbox or its files are missing. */
  repair(): Promise<void>;
}

const bundledFile = (name: string): string => readFileSync(new URL(`files/${name}`, import.meta.url), 'utf8');

/**
 * A team's sandbox and the shells that are open in it. The sandbox is also the drill's player shell, so the team's
 * repository is inside it, and git never reads that repository on this machine.
 */
export class Terminal {
  readonly shells = new Shells(
    (id, size) => this.#openShell(id, size),
    () => transcriptFor(this.#drillOptions.directory),
  );
  readonly #drillOptions: DrillOptions;
  readonly #handlers: TerminalHandlers;
  #parts?: { sandbox: Sandbox; sidecar: Sidecar; requests: Requests };
  #repairing?: Promise<void>;
  #ending?: Promise<unknown>;
  /** Set while a drill is being deployed, when the players do not have its repository yet. */
  #isDeploying = false;

  constructor(drillOptions: DrillOptions, handlers: TerminalHandlers) {
    this.#drillOptions = drillOptions;
    this.#handlers = handlers;
  }

  readonly shell: PlayerShellFactory = ({ assignedNamespace }) => ({
    workspace,
    howToReset: 'ask your facilitator for a reset',
    // On a shared cluster the sandbox is a pod, which reaches the app through its Service.
    port: assignedNamespace ? undefined : nodePort,
    prepare: (params, withHelm) => this.#prepare(params, withHelm),
    ownWorkspace: {
      begin: () => {
        this.#isDeploying = true;
      },
      handOver: async () => {
        await this.#require().sidecar.copyWorkspace();
        this.#isDeploying = false;
      },
    },
    sh: async (commands) => {
      const { sidecar } = this.#require();
      return this.#isDeploying || !commands.includes(workspace)
        ? sidecar.sh(commands)
        : sidecar.shOnCommitted(commands);
    },
    asPlayer: async (commands) =>
      runIn(this.#require().sandbox.players, `export PATH=~/.bin:$PATH; cd; exec 2>&1\n${commands}`),
  });

  /** Passes a renewed token on to the sandbox. */
  async updateToken(): Promise<void> {
    await this.#parts?.sidecar.updateToken();
  }

  /** Ends every process of the players, in the sandbox and on the nodes, and so every connection. Their files stay. */
  async endProcesses(): Promise<void> {
    this.shells.close();
    if (!this.#parts) return;
    const { sandbox, requests } = this.#parts;
    const kill = async () => {
      const { output } = await sandbox.players.open(['bash', '-c', 'kill -KILL -1']);
      await once(output.resume(), 'end', { signal: AbortSignal.timeout(15_000) });
      await requests.listen();
    };
    this.#ending = Promise.allSettled([kill(), sandbox.nodes?.endAll()]);
    await this.#ending;
  }

  async endNodeSessions(): Promise<void> {
    await this.#parts?.sandbox.nodes?.endAll();
  }

  /** Removes the sandbox with all that players left in it, and their sessions on the nodes. The next drill creates a new one. */
  async remove(): Promise<void> {
    this.close();
    const sandbox = await this.#drillOptions.provider.sandbox();
    await Promise.all([sandbox.remove(), sandbox.nodes?.endAll()]);
  }

  close(): void {
    this.#parts?.requests.close();
    this.#parts = undefined;
    this.shells.close();
  }

  #require() {
    if (!this.#parts) throw new Error('The terminal is not ready yet.');
    return this.#parts;
  }

  async #prepare(params: Parameters<PlayerShell['prepare']>[0], withHelm?: boolean): Promise<void> {
    const { provider, directory } = this.#drillOptions;
    const sandbox = await provider.sandbox();
    await this.#ending;
    await sandbox.ensure();
    if (withHelm) await sandbox.installHelm?.();
    this.#parts ??= {
      sandbox,
      sidecar: new Sidecar(sandbox, directory),
      requests: new Requests(sandbox, this.#handlers.runCommand),
    };
    const { sidecar, requests } = this.#parts;
    const cluster = { server: `http://127.0.0.1:${sandboxApiPort}` };
    const script = [
      'umask 077; cd; mkdir -p .bin .kube .faultdrill workspace',
      writeCommand(
        '.kube/config',
        kubeconfigText({ clusters: [{ cluster }], users: [{ user: {} }] }, params.namespace),
      ),
      writeCommand('.faultdrill/bashrc', bundledFile('bashrc') + bashMarks() + bashCompletion()),
      writeCommand('.bin/debug', `#!/bin/sh\n${debugScript(params)}`),
      writeCommand('.bin/faultdrill', bundledFile('faultdrill')),
      'chmod +x .bin/faultdrill .bin/debug; for name in brief hint verify; do ln -sf faultdrill .bin/$name; done',
    ];
    await Promise.all([
      sidecar.prepare(params.namespace),
      runIn(sandbox.players, script.join('\n')).then(() => requests.listen()),
    ]);
  }

  async #openShell(id: string, size: Size): Promise<Channel> {
    await this.#ending;
    // The sandbox may have been evicted, or a player may have deleted its files.
    const isIntact =
      this.#parts &&
      (await succeeds(runIn(this.#parts.sandbox.players, `test -e ~/.faultdrill/bashrc; ${proxyAnswers}`)));
    if (!isIntact) {
      this.#repairing ??= this.#handlers.repair().finally(() => (this.#repairing = undefined));
      await this.#repairing;
    }
    const { players, nodes } = this.#require().sandbox;
    if (!nodeShellIds.includes(id))
      return players.open(['bash', '--rcfile', `${sandboxHome}/.faultdrill/bashrc`], size);
    if (!nodes) throw new Error('A shared cluster has no node for players.');
    return nodes.openShell(size, id === 'node' ? undefined : id);
  }
}
