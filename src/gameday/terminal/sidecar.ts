// The container of a sandbox that players cannot reach. It has the credentials, and runs faultdrill's own commands.
import { randomUUID } from 'node:crypto';
import type { DrillDirectory } from '../../cluster/home.ts';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { adminKubeconfig, playerKubeconfig } from '../../cluster/record.ts';
import { runIn, type Sandbox, sandboxApiPort, sandboxHome } from '../../environment/sandbox.ts';
import { readKubeconfig } from '../../kube/access.ts';
import { quote } from '../../util/quote.ts';

export const workspace = `${sandboxHome}/workspace`;
export const writeCommand = (path: string, text: string): string => `printf %s ${quote(text)} >${path}`;
export const proxyAnswers = `: 2>/dev/null </dev/tcp/127.0.0.1/${sandboxApiPort}`;

const userIn = (file: string): { token?: string } => readKubeconfig(file).users[0].user;

export class Sidecar {
  readonly #sandbox: Sandbox;
  readonly #directory: DrillDirectory;
  #token?: string;

  constructor(sandbox: Sandbox, directory: DrillDirectory) {
    this.#sandbox = sandbox;
    this.#directory = directory;
  }

  /** Writes the kubeconfigs, and starts the proxy that adds the player's credentials to the requests of the players' kubectl. */
  async prepare(namespace: string): Promise<void> {
    const cluster = await this.#sandbox.apiServer();
    const kubeconfigFrom = (file: string) => {
      // kubectl reads a token file again each minute, so the proxy goes on working when the token is renewed.
      const user = userIn(file).token ? { tokenFile: `${sandboxHome}/.kube/token` } : userIn(file);
      return kubeconfigText({ clusters: [{ cluster }], users: [{ user }] }, namespace);
    };
    this.#token = undefined;
    await this.updateToken();
    await this.#run(`
      mkdir -p .kube
      ${writeCommand('.kube/config', kubeconfigFrom(adminKubeconfig(this.#directory)))}
      ${writeCommand('.kube/player', kubeconfigFrom(playerKubeconfig(this.#directory)))}
      if [ -e proxy.pid ] && grep -qs proxy /proc/$(<proxy.pid)/cmdline; then
        kill -KILL $(<proxy.pid); while ${proxyAnswers}; do sleep 0.05; done
      fi
      trap '' HUP
      kubectl --kubeconfig .kube/player proxy --port ${sandboxApiPort} --disable-filter </dev/null &>proxy.log &
      echo $! >proxy.pid
      until ${proxyAnswers}; do kill -0 $! 2>/dev/null || { cat proxy.log >&2; exit 1; }; sleep 0.05; done`);
  }

  /** Passes the team's token on, if it has one and that has been renewed. */
  async updateToken(): Promise<void> {
    const { token } = userIn(adminKubeconfig(this.#directory));
    if (!token || token === this.#token) return;
    await this.#run(`mkdir -p .kube; ${writeCommand('.kube/next-$$', token)}; mv .kube/next-$$ .kube/token`);
    this.#token = token;
  }

  async sh(commands: string): Promise<string> {
    await this.updateToken();
    return this.#run(commands);
  }

  /**
   * Runs commands that name the workspace on a clone of the players' branch main. Only commits are copied, because a
   * repository's hooks and settings can run programs, and a link could lead to the credentials.
   */
  async shOnCommitted(commands: string): Promise<string> {
    const folder = `/tmp/${randomUUID()}`;
    const bundle = await runIn(
      this.#sandbox.players,
      `set -o pipefail; test -e ${workspace}/.git || exit 0; git -C ${workspace} bundle create --quiet - main | base64`,
    );
    const clone = `
      printf %s ${quote(bundle)} | base64 -d >${folder}/bundle
      git clone --quiet --config core.symlinks=false --branch main ${folder}/bundle ${folder}/workspace
      if git -C ${folder}/workspace ls-tree -r main | grep -q ^120000; then
        echo 'The branch main has a symbolic link, which a game day does not follow.' >&2; exit 1
      fi`;
    return this.sh(`
      mkdir -p ${folder}/workspace; trap 'rm -rf ${folder}' EXIT
      ${bundle && clone}
      (eval ${quote(commands.replaceAll(workspace, `${folder}/workspace`))})`);
  }

  /**
   * Gives the players the sidecar's workspace. The files that they got last time are moved aside, and those that they
   * have added beside them stay. The folder itself stays too, because a shell may be in it.
   */
  async copyWorkspace(): Promise<void> {
    const archive = await this.#run(`set -o pipefail; tar -czf - -C ${workspace} . | base64`);
    await runIn(
      this.#sandbox.players,
      `mkdir -p ${workspace} ~/.faultdrill; cd ${workspace}
      unpack() { printf %s ${quote(archive)} | base64 -d | tar "$1" -zf -; }
      names=$(unpack -t | cut -d/ -f2 | sort -u)
      earlier=~/earlier-workspaces/$(date +%Y%m%dT%H%M%S)-$$
      { echo "$names"; cat ~/.faultdrill/workspace 2>/dev/null || true; } | while IFS= read -r name; do
        [ -n "$name" ] && [ -e "./$name" -o -L "./$name" ] || continue
        { mkdir -p $earlier && mv "./$name" $earlier; } || rm -rf "./$name"
      done
      echo "$names" >~/.faultdrill/workspace
      unpack -x`,
    );
  }

  #run(script: string): Promise<string> {
    return runIn(this.#sandbox.sidecar, `export PATH=~/.bin:$PATH KUBECONFIG=~/.kube/config; cd\n${script}`);
  }
}
