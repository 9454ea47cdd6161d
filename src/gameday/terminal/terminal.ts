import { readFileSync } from 'node:fs';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { adminKubeconfig, nodePort, playerKubeconfig } from '../../cluster/record.ts';
import type { DrillOptions } from '../../drill/lifecycle/options.ts';
import type { PlayerShellFactory } from '../../drill/shell/player-shell.ts';
import { runIn, type Sandbox, sandboxHome } from '../../environment/sandbox.ts';
import type { Channel, Size } from '../../kube/streams.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { Shells } from './shells.ts';

export interface CommandResult {
  text: string;
  status: number;
}

/** What a terminal asks of its team. */
interface Keeper {
  answer(words: string[]): Promise<CommandResult>;
  refit(): Promise<void>;
}

const file = (name: string): string => readFileSync(new URL(`files/${name}`, import.meta.url), 'utf8');
const write = (path: string, text: string): string => `printf %s ${quote(text)} >${path}`;
const limits = { requestsAtOnce: 4, requestBytes: 16_384 };

/** A team's box as a desk, with the shells that are open in it. The repository is there, and git never reads it here. */
export class Terminal {
  readonly shells = new Shells((id, size) => this.#openShell(id, size));
  readonly #drillOptions: DrillOptions;
  readonly #keeper: Keeper;
  #refitting?: Promise<void>;
  #sandbox?: Sandbox;
  #listener?: Channel;

  constructor(drillOptions: DrillOptions, keeper: Keeper) {
    this.#drillOptions = drillOptions;
    this.#keeper = keeper;
  }

  readonly shell: PlayerShellFactory = ({ assignedNamespace }) => {
    const run = (kubeconfig: string, commands: string) =>
      runIn(this.#need(), `export PATH=~/.bin:$PATH KUBECONFIG=${kubeconfig}; cd\n${commands}`);
    return {
      workspace: `${sandboxHome}/workspace`,
      // On a shared cluster the sandbox is a pod, which reaches the app through its Service.
      port: assignedNamespace ? undefined : nodePort,
      prepare: ({ namespace }) => this.#prepare(namespace),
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

  #need(): Sandbox {
    if (!this.#sandbox) throw new Error('The terminal is not ready yet.');
    return this.#sandbox;
  }

  async #prepare(namespace: string): Promise<void> {
    const sandbox = await this.#drillOptions.provider.sandbox();
    const { directory } = this.#drillOptions;
    await sandbox.ensure();
    this.#sandbox = sandbox;
    const cluster = await sandbox.apiServer();
    const inside = (path: string) =>
      kubeconfigText({ clusters: [{ cluster }], users: JSON.parse(readFileSync(path, 'utf8')).users }, namespace);
    const script = [
      'umask 077; cd; mkdir -p .bin .kube .faultdrill workspace',
      write('.kube/config', inside(playerKubeconfig(directory))),
      write('.faultdrill/kubeconfig', inside(adminKubeconfig(directory))),
      write('.faultdrill/bashrc', file('bashrc')),
      write('.bin/faultdrill', file('faultdrill')),
      'chmod +x .bin/faultdrill; for name in brief hint verify; do ln -sf faultdrill .bin/$name; done',
    ];
    await runIn(sandbox, script.join('\n'));
    await this.#listen(sandbox);
  }

  /** Reads requests from a pipe in the box. It is a new pipe, because a killed server leaves a reader on the old one. */
  async #listen(sandbox: Sandbox): Promise<void> {
    const earlier = this.#listener;
    const listener = await sandbox.open([
      'bash',
      '-c',
      'cd ~/.faultdrill; rm -f requests; mkfifo requests; exec cat <>requests',
    ]);
    this.#listener = listener;
    earlier?.close();
    let [rest, busy] = ['', 0];
    listener.output.on('data', (chunk: Buffer) => {
      const lines = (rest + chunk).split('\n');
      rest = (lines.pop() ?? '').slice(0, limits.requestBytes);
      for (const line of lines) {
        const [, id, words] = /^(\w{6}) ([\w+/=]*)$/.exec(line) ?? [];
        if (!id || busy >= limits.requestsAtOnce) continue;
        busy += 1;
        void this.#reply(
          sandbox,
          id,
          String(Buffer.from(words ?? '', 'base64'))
            .split('\0')
            .slice(0, -1),
        ).finally(() => (busy -= 1));
      }
    });
    listener.output.on('end', () => {
      // A player can kill it, and a load balancer can drop a quiet connection.
      setTimeout(() => this.#listener === listener && this.#listen(sandbox).catch(() => {}), 2000).unref();
    });
  }

  async #reply(sandbox: Sandbox, id: string, words: string[]): Promise<void> {
    const { text, status } = await this.#keeper.answer(words).catch((error) => ({
      text: messageOf(error),
      status: error instanceof Problem ? error.status : exit.environment,
    }));
    const reply = `~/.faultdrill/reply-${id}`;
    await runIn(
      sandbox,
      `test -p ${reply}; ${write(`${reply}.text`, text && `${text.replaceAll('\0', '')}\n`)}; echo ${status} 1<>${reply}`,
    ).catch(() => {});
  }

  async #openShell(id: string, size: Size): Promise<Channel> {
    // The box may have been evicted, or wrecked from inside.
    const isWhole =
      this.#sandbox &&
      (await runIn(this.#sandbox, 'test -e ~/.faultdrill/bashrc').then(
        () => true,
        () => false,
      ));
    if (!isWhole) {
      this.#refitting ??= this.#keeper.refit().finally(() => (this.#refitting = undefined));
      await this.#refitting;
    }
    const sandbox = this.#need();
    if (id !== 'node') return sandbox.open(['bash', '--rcfile', `${sandboxHome}/.faultdrill/bashrc`], size);
    if (!sandbox.openOnNode) throw new Error('A shared cluster has no node for players.');
    return sandbox.openOnNode(size);
  }
}
