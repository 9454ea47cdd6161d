import { readFileSync } from 'node:fs';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { nodePort, ownKubeconfig, playerKubeconfig } from '../../cluster/record.ts';
import type { DeskMaker } from '../../drill/desk.ts';
import type { Site } from '../../drill/site.ts';
import type { Venue } from '../../drill/venue.ts';
import { exit, messageOf, Problem } from '../../kit/problem.ts';
import { quote } from '../../kit/quote.ts';
import type { Channel, Size } from '../../kube/streams.ts';
import { type Box, boxHome, runIn } from './box.ts';
import { containerBox } from './container.ts';
import { podBox } from './pod.ts';
import { Shells } from './shells.ts';

export interface Answer {
  text: string;
  status: number;
}

/** What a terminal asks of its team. */
interface Keeper {
  answer(words: string[]): Promise<Answer>;
  refit(): Promise<void>;
}

const file = (name: string): string => readFileSync(new URL(`files/${name}`, import.meta.url), 'utf8');
const write = (path: string, text: string): string => `printf %s ${quote(text)} >${path}`;
const limits = { requestsAtOnce: 4, requestBytes: 16_384 };

/** A team's box as a desk, with the shells that are open in it. The repository is there, and git never reads it here. */
export class Terminal {
  readonly shells = new Shells((id, size) => this.#openShell(id, size));
  readonly #venue: Venue;
  readonly #keeper: Keeper;
  #refitting?: Promise<void>;
  #box?: Box;
  #listener?: Channel;

  constructor(venue: Venue, keeper: Keeper) {
    this.#venue = venue;
    this.#keeper = keeper;
  }

  readonly desk: DeskMaker = (site) => {
    const run = (kubeconfig: string, commands: string) =>
      runIn(this.#need(), `export PATH=~/.bin:$PATH KUBECONFIG=${kubeconfig}; cd\n${commands}`);
    return {
      workspace: `${boxHome}/workspace`,
      port: site.cluster && nodePort,
      equip: ({ namespace }) => this.#equip(site, namespace),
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

  #need(): Box {
    if (!this.#box) throw new Error('The terminal is not ready yet.');
    return this.#box;
  }

  async #equip(site: Site, namespace: string): Promise<void> {
    const box = site.tenancy ? podBox(site.tenancy, site.landlord) : containerBox(site.slot, await this.#venue.stock());
    await box.ensure();
    this.#box = box;
    const cluster = await box.apiServer();
    const inside = (path: string) =>
      kubeconfigText({ clusters: [{ cluster }], users: JSON.parse(readFileSync(path, 'utf8')).users }, namespace);
    const script = [
      'umask 077; cd; mkdir -p .bin .kube .faultdrill workspace',
      write('.kube/config', inside(playerKubeconfig(site.slot))),
      write('.faultdrill/kubeconfig', inside(ownKubeconfig(site.slot))),
      write('.faultdrill/bashrc', file('bashrc')),
      write('.bin/faultdrill', file('faultdrill')),
      'chmod +x .bin/faultdrill; for name in brief hint verify; do ln -sf faultdrill .bin/$name; done',
    ];
    await runIn(box, script.join('\n'));
    await this.#listen(box);
  }

  /** Reads requests from a pipe in the box. It is a new pipe, because a killed server leaves a reader on the old one. */
  async #listen(box: Box): Promise<void> {
    const earlier = this.#listener;
    const listener = await box.open([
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
          box,
          id,
          String(Buffer.from(words ?? '', 'base64'))
            .split('\0')
            .slice(0, -1),
        ).finally(() => (busy -= 1));
      }
    });
    listener.output.on('end', () => {
      // A player can kill it, and a load balancer can drop a quiet connection.
      setTimeout(() => this.#listener === listener && this.#listen(box).catch(() => {}), 2000).unref();
    });
  }

  async #reply(box: Box, id: string, words: string[]): Promise<void> {
    const { text, status } = await this.#keeper.answer(words).catch((error) => ({
      text: messageOf(error),
      status: error instanceof Problem ? error.status : exit.environment,
    }));
    const reply = `~/.faultdrill/reply-${id}`;
    await runIn(
      box,
      `test -p ${reply}; ${write(`${reply}.text`, text && `${text.replaceAll('\0', '')}\n`)}; echo ${status} 1<>${reply}`,
    ).catch(() => {});
  }

  async #openShell(id: string, size: Size): Promise<Channel> {
    // The box may have been evicted, or wrecked from inside.
    const isWhole =
      this.#box &&
      (await runIn(this.#box, 'test -e ~/.faultdrill/bashrc').then(
        () => true,
        () => false,
      ));
    if (!isWhole) {
      this.#refitting ??= this.#keeper.refit().finally(() => (this.#refitting = undefined));
      await this.#refitting;
    }
    const box = this.#need();
    if (id !== 'node') return box.open(['bash', '--rcfile', `${boxHome}/.faultdrill/bashrc`], size);
    if (!box.openOnNode) throw new Error('A shared cluster has no node for players.');
    return box.openOnNode(size);
  }
}
