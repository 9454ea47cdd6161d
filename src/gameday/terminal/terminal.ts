import { readFileSync } from 'node:fs';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { adminKubeconfig, nodePort, playerKubeconfig } from '../../cluster/record.ts';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import type { PlayerShell, PlayerShellFactory } from '../../drill/shell/player-shell.ts';
import { bashCompletion, debugScript } from '../../drill/shell/scripts.ts';
import { runIn, type Sandbox, sandboxHome } from '../../environment/sandbox.ts';
import type { Channel, Size } from '../../kube/streams.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { escapeControls } from '../../util/text.ts';
import { nodeShellIds, Shells } from './shells.ts';

export interface CommandResult {
  text: string;
  status: number;
}

interface TerminalHandlers {
  /** Called when a player types `faultdrill ARGS`. `print` shows a line before the command ends. */
  runCommand(args: string[], print: (line: string) => Promise<unknown>): Promise<CommandResult>;
  /** Called when the sandbox or its files are missing. */
  repair(): Promise<void>;
}

const bundledFile = (name: string): string => readFileSync(new URL(`files/${name}`, import.meta.url), 'utf8');
const writeCommand = (path: string, text: string): string => `printf %s ${quote(text)} >${path}`;
const limits = { requestsAtOnce: 4, requestBytes: 16_384 };

/**
 * A team's sandbox and the shells that are open in it. The sandbox is also the drill's player shell, so the team's
 * repository is inside it, and git never reads that repository on this machine.
 */
export class Terminal {
  readonly shells = new Shells((id, size) => this.#openShell(id, size));
  readonly #drillOptions: DrillOptions;
  readonly #handlers: TerminalHandlers;
  #repairing?: Promise<void>;
  #sandbox?: Sandbox;
  #listener?: Channel;

  constructor(drillOptions: DrillOptions, handlers: TerminalHandlers) {
    this.#drillOptions = drillOptions;
    this.#handlers = handlers;
  }

  readonly shell: PlayerShellFactory = ({ assignedNamespace }) => {
    const run = (kubeconfig: string, commands: string) =>
      runIn(this.#requireSandbox(), `export PATH=~/.bin:$PATH KUBECONFIG=${kubeconfig}; cd\n${commands}`);
    return {
      workspace: `${sandboxHome}/workspace`,
      // On a shared cluster the sandbox is a pod, which reaches the app through its Service.
      port: assignedNamespace ? undefined : nodePort,
      prepare: (params, withHelm) => this.#prepare(params, withHelm),
      sh: (commands) => run('~/.faultdrill/kubeconfig', commands),
      asPlayer: (commands) => run('~/.kube/config', `exec 2>&1\n${commands}`),
    };
  };

  close(): void {
    const listener = this.#listener;
    this.#listener = undefined;
    listener?.close();
    this.shells.close();
  }

  #requireSandbox(): Sandbox {
    if (!this.#sandbox) throw new Error('The terminal is not ready yet.');
    return this.#sandbox;
  }

  async #prepare(params: Parameters<PlayerShell['prepare']>[0], withHelm?: boolean): Promise<void> {
    const { namespace } = params;
    const sandbox = await this.#drillOptions.provider.sandbox();
    const { directory } = this.#drillOptions;
    await sandbox.ensure();
    if (withHelm) await sandbox.installHelm?.();
    this.#sandbox = sandbox;
    const cluster = await sandbox.apiServer();
    const sandboxKubeconfig = (path: string) =>
      kubeconfigText({ clusters: [{ cluster }], users: JSON.parse(readFileSync(path, 'utf8')).users }, namespace);
    const script = [
      'umask 077; cd; mkdir -p .bin .kube .faultdrill workspace',
      writeCommand('.kube/config', sandboxKubeconfig(playerKubeconfig(directory))),
      writeCommand('.faultdrill/kubeconfig', sandboxKubeconfig(adminKubeconfig(directory))),
      writeCommand('.faultdrill/bashrc', bundledFile('bashrc') + bashCompletion()),
      writeCommand('.bin/debug', `#!/bin/sh\n${debugScript(params)}`),
      writeCommand('.bin/faultdrill', bundledFile('faultdrill')),
      'chmod +x .bin/faultdrill .bin/debug; for name in brief hint verify; do ln -sf faultdrill .bin/$name; done',
    ];
    await runIn(sandbox, script.join('\n'));
    await this.#listen(sandbox);
  }

  /** Reads commands from a named pipe in the sandbox. It creates a new pipe, because a killed server leaves a reader on the old one. */
  async #listen(sandbox: Sandbox): Promise<void> {
    const earlier = this.#listener;
    const listener = await sandbox.open([
      'bash',
      '-c',
      'cd ~/.faultdrill; rm -f requests; mkfifo requests; exec cat <>requests',
    ]);
    this.#listener = listener;
    earlier?.close();
    let [partialLine, inProgress] = ['', 0];
    listener.output.on('data', (chunk: Buffer) => {
      const lines = (partialLine + chunk).split('\n');
      partialLine = (lines.pop() ?? '').slice(0, limits.requestBytes);
      for (const line of lines) {
        const [, id, args] = /^(\w{6}) ([\w+/=]*)$/.exec(line) ?? [];
        if (!id || inProgress >= limits.requestsAtOnce) continue;
        inProgress += 1;
        void this.#reply(
          sandbox,
          id,
          String(Buffer.from(args ?? '', 'base64'))
            .split('\0')
            .slice(0, -1),
        ).finally(() => (inProgress -= 1));
      }
    });
    listener.output.on('end', () => {
      // Listen again, because a player can kill the reader, and a load balancer can drop an idle connection.
      setTimeout(() => this.#listener === listener && this.#listen(sandbox).catch(() => {}), 2000).unref();
    });
  }

  async #reply(sandbox: Sandbox, id: string, args: string[]): Promise<void> {
    const reply = `~/.faultdrill/reply-${id}`;
    const print = (line: string) =>
      runIn(
        sandbox,
        `test -p ${reply}; echo ${quote(`#${escapeControls(line).replaceAll('\n', ' ')}`)} 1<>${reply}`,
      ).catch(() => {});
    const { text, status } = await this.#handlers.runCommand(args, print).catch((error) => ({
      text: messageOf(error),
      status: error instanceof Problem ? error.status : exit.environment,
    }));
    await runIn(
      sandbox,
      `test -p ${reply}; ${writeCommand(`${reply}.text`, text && `${text.replaceAll('\0', '')}\n`)}; echo ${status} 1<>${reply}`,
    ).catch(() => {});
  }

  async #openShell(id: string, size: Size): Promise<Channel> {
    // The sandbox may have been evicted, or a player may have deleted its files.
    const isIntact =
      this.#sandbox &&
      (await runIn(this.#sandbox, 'test -e ~/.faultdrill/bashrc').then(
        () => true,
        () => false,
      ));
    if (!isIntact) {
      this.#repairing ??= this.#handlers.repair().finally(() => (this.#repairing = undefined));
      await this.#repairing;
    }
    const sandbox = this.#requireSandbox();
    if (!nodeShellIds.includes(id))
      return sandbox.open(['bash', '--rcfile', `${sandboxHome}/.faultdrill/bashrc`], size);
    if (!sandbox.openOnNode) throw new Error('A shared cluster has no node for players.');
    return sandbox.openOnNode(size, id === 'node' ? undefined : id);
  }
}
