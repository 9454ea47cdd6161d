import { mkdir } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import type { ScenarioParams } from '../../api/scenario.ts';
import { kubectlEnv, ownKubeconfig } from '../../cluster/record.ts';
import { loopbackWithoutProxy } from '../../cluster/supplies/machine.ts';
import { kubectlOf, type Site } from '../../environment/open.ts';
import { scaled } from '../../util/deadline.ts';
import { playerEnv, writeWrappers } from './wrappers.ts';

/** Where the player's shell and repository are. */
export interface PlayerShell {
  workspace: string;
  /** The port on its own loopback that leads to the NodePort. Without one, it is inside the cluster. */
  port?: number;
  /** Puts the tools there, aimed at the drill. */
  prepare(params: Pick<ScenarioParams, 'namespace' | 'images'>): Promise<void>;
  /** Runs commands in bash under faultdrill's own identity, and returns their standard output. */
  sh(commands: string): Promise<string>;
  /** Runs commands as the player would type them, and returns all that they printed. */
  asPlayer(commands: string): Promise<string>;
}

export type PlayerShellFactory = (site: Site) => PlayerShell;

/** A shell on this machine. */
export const localShell: PlayerShellFactory = (site) => {
  const { directory } = site;
  const workspace = join(directory.path, 'workspace');
  const own = {
    ...kubectlEnv(directory, ownKubeconfig(directory)),
    ...loopbackWithoutProxy(),
    PATH: `${dirname(kubectlOf(site))}${delimiter}${process.env.PATH}`,
  };
  return {
    workspace,
    port: site.cluster?.hostPort ?? 30_000,
    async prepare({ images }) {
      const toolbox = site.cluster?.tools.supply === 'host' ? images.toolbox : undefined;
      await Promise.all([mkdir(workspace, { recursive: true }), writeWrappers(directory, kubectlOf(site), toolbox)]);
    },
    sh: async (commands) => (await bash(commands, own, directory.path)).stdout,
    asPlayer: async (commands) => (await bash(commands, playerEnv(directory), directory.path)).stdall,
  };
};

/** Unsets what would point git at another repository, as inside a git hook. */
const ownRepository = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

async function bash(
  commands: string,
  env: Record<string, string>,
  cwd: string,
): Promise<{ stdout: string; stdall: string }> {
  const { $ } = await import('zx/core');
  const options = {
    cwd,
    env: { ...process.env, ...ownRepository, ...env },
    timeout: scaled(180_000),
    quiet: true,
    nothrow: true,
  } as const;
  // Through a pipe, because a repository's worth of text is more than an argument may hold.
  const output = await $({ ...options, input: commands })`bash -ec ${'eval "$(cat)"'}`;
  if (!output.ok)
    throw new Error(output.stderr.trim() || output.stdout.trim() || `exit status ${output.exitCode ?? output.signal}`);
  return output;
}
