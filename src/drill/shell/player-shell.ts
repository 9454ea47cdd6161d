import { mkdir } from 'node:fs/promises';
import { delimiter, dirname } from 'node:path';
import type { ScenarioParams } from '../../api/params.ts';
import { helmEnv, helmLink } from '../../cluster/helm.ts';
import { adminKubeconfig, kubectlEnv } from '../../cluster/record.ts';
import { loopbackWithoutProxy } from '../../cluster/supplies/machine.ts';
import type { Environment } from '../../environment/environment.ts';
import { scaled } from '../../util/deadline.ts';
import { workspaceOf } from './workspace.ts';
import { playerEnv, writeWrappers } from './wrappers.ts';

/** Where the player's shell and repository are. */
export interface PlayerShell {
  workspace: string;
  /** The port on the shell's loopback that leads to the NodePort. It is missing if the shell is inside the cluster. */
  port?: number;
  /** Installs kubectl and the drill's commands, set up for this drill. */
  prepare(params: Pick<ScenarioParams, 'namespace' | 'images' | 'shared'>, withHelm?: boolean): Promise<void>;
  /**
   * Set where `sh` does not run beside the player. From `begin` on, `sh` works in a workspace of its own, and `handOver`
   * copies that to the player. After that, it sees only what the player has committed to main.
   */
  ownWorkspace?: { begin(): void; handOver(): Promise<void> };
  /** What this player does to get a reset, as the end of a sentence. */
  howToReset: string;
  /** Set where a person works in the workspace that `sh` writes. */
  keepsNotes?: boolean;
  /** Runs commands in bash with faultdrill's own credentials, and returns their standard output. */
  sh(commands: string): Promise<string>;
  /** Runs commands as the player would type them, and returns their output and errors. */
  asPlayer(commands: string): Promise<string>;
}

export type PlayerShellFactory = (environment: Environment) => PlayerShell;

/** A shell on this machine. */
export const localShell: PlayerShellFactory = (environment) => {
  const { directory, kubectl, hostPort } = environment;
  const workspace = workspaceOf(directory);
  const own = {
    ...kubectlEnv(directory, adminKubeconfig(directory)),
    ...loopbackWithoutProxy(),
    ...helmEnv(directory),
    PATH: [dirname(helmLink(directory)), dirname(kubectl), process.env.PATH].join(delimiter),
  };
  return {
    workspace,
    port: hostPort,
    howToReset: 'run `faultdrill reset`',
    keepsNotes: !directory.unattended,
    async prepare(params, withHelm) {
      await Promise.all([mkdir(workspace, { recursive: true }), writeWrappers(environment, params, withHelm)]);
    },
    sh: async (commands) => (await bash(commands, own, directory.path)).stdout,
    asPlayer: async (commands) => (await bash(commands, playerEnv(directory), directory.path)).stdall,
  };
};

/** Inside a git hook, these variables would point git at another repository. */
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
  // The commands go through a pipe, because a whole repository is too long for an argument.
  const output = await $({ ...options, input: commands })`bash -ec ${'eval "$(cat)"'}`;
  if (!output.ok)
    throw new Error(output.stderr.trim() || output.stdout.trim() || `exit status ${output.exitCode ?? output.signal}`);
  return output;
}
