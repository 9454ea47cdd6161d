import { mkdir } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { loopbackWithoutProxy } from '../cluster/machine.ts';
import { kubectlEnv, ownKubeconfig } from '../cluster/record.ts';
import { scaled } from '../kit/deadline.ts';
import type { Setting } from '../kit/scenario.ts';
import { kubectlOf, type Site } from './site.ts';
import { playerEnv, writeWrappers } from './wrappers.ts';

/** Where the player's shell and repository are. */
export interface Desk {
  workspace: string;
  /** The port on its own loopback that leads to the NodePort. Without one, it is inside the cluster. */
  port?: number;
  /** Puts the tools there, aimed at the drill. */
  equip(setting: Pick<Setting, 'namespace' | 'images'>): Promise<void>;
  /** Runs commands in bash under faultdrill's own identity, and returns their standard output. */
  sh(commands: string): Promise<string>;
  /** Runs commands as the player would type them, and returns all that they printed. */
  asPlayer(commands: string): Promise<string>;
}

export type DeskMaker = (site: Site) => Desk;

/** A shell on this machine. */
export const localDesk: DeskMaker = (site) => {
  const { slot } = site;
  const workspace = join(slot.folder, 'workspace');
  const own = {
    ...kubectlEnv(slot, ownKubeconfig(slot)),
    ...loopbackWithoutProxy(),
    PATH: `${dirname(kubectlOf(site))}${delimiter}${process.env.PATH}`,
  };
  return {
    workspace,
    port: site.cluster?.hostPort ?? 30_000,
    async equip({ images }) {
      const toolbox = site.cluster?.tools.supply === 'host' ? images.toolbox : undefined;
      await Promise.all([mkdir(workspace, { recursive: true }), writeWrappers(slot, kubectlOf(site), toolbox)]);
    },
    sh: async (commands) => (await bash(commands, own, slot.folder)).stdout,
    asPlayer: async (commands) => (await bash(commands, playerEnv(slot), slot.folder)).stdall,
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
