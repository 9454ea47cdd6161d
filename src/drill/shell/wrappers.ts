import { mkdir, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import writeFileAtomic from 'write-file-atomic';
import type { ScenarioParams } from '../../api/params.ts';
import { helmEnv, helmLink } from '../../cluster/helm.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { kubectlEnv, playerKubeconfig } from '../../cluster/record.ts';
import { loopbackWithoutProxy } from '../../cluster/supplies/machine.ts';
import type { Environment } from '../../environment/environment.ts';
import { quote } from '../../util/quote.ts';
import { runAndRecord, transcribedVariable } from '../commands/spool.ts';
import { kubeconfigPatterns } from './kubeconfig.ts';
import { debugScript } from './scripts.ts';

export const binOf = (directory: DrillDirectory): string => join(directory.path, 'bin');

export const mainFile = (): string =>
  fileURLToPath(new URL('dist/src/cli/main.js', import.meta.resolve('faultdrill/package.json')));

/** The variables that point kubectl and faultdrill at this drill. */
export function drillVariables(directory: DrillDirectory): Record<string, string> {
  const { KUBERC: _off, ...kubectl } = kubectlEnv(directory, playerKubeconfig(directory));
  return {
    ...kubectl,
    ...loopbackWithoutProxy(),
    FAULTDRILL_HOME: directory.home.state,
    FAULTDRILL_CACHE: directory.home.cache,
    FAULTDRILL_DRILL: directory.name,
  };
}

export function playerEnv(directory: DrillDirectory): Record<string, string> {
  return { ...drillVariables(directory), PATH: `${binOf(directory)}${delimiter}${process.env.PATH}` };
}

const exportsOf = (variables: Record<string, string>): string =>
  Object.entries(variables)
    .map(([name, value]) => `export ${name}=${quote(value)}\n`)
    .join('');

const shortCommands = ['hint', 'verify', 'brief', 'debrief'];

/** Every command that the drill's shell has. */
export const shellCommands = ['kubectl', 'k', 'debug', 'faultdrill', ...shortCommands];

/**
 * Each wrapper sets its own variables, so it reaches the drill whatever the calling shell has exported.
 * If the node may lack the toolbox image, it is loaded before a kubectl command that names it.
 */
export async function writeWrappers(
  { directory, kubectl, loadsToolboxLate }: Pick<Environment, 'directory' | 'kubectl' | 'loadsToolboxLate'>,
  params: Pick<ScenarioParams, 'images' | 'shared'>,
  withHelm = false,
): Promise<void> {
  const faultdrill = `${quote(process.execPath)} ${quote(mainFile())}`;
  const load = `case "$*" in *${quote(params.images.toolbox)}*) ${faultdrill} __load-toolbox </dev/null >&2 ;; esac\n`;
  const isUsable = kubeconfigPatterns.map((pattern) => `grep -Eqs ${quote(pattern)} "$KUBECONFIG"`).join(' && ');
  const mend = `${isUsable} || ${faultdrill} env </dev/null >/dev/null || exit\n`;
  const runKubectl = `${mend}${loadsToolboxLate ? load : ''}${runAndRecord(directory, quote(kubectl))}`;
  const bodies = {
    kubectl: runKubectl,
    k: runKubectl,
    // Its own calls of kubectl are not the player's commands.
    debug: `export PATH=${quote(binOf(directory))}:$PATH ${transcribedVariable}=1\n${debugScript(params)}`,
    ...(withHelm && { helm: `${mend}${exportsOf(helmEnv(directory))}exec ${quote(helmLink(directory))} "$@"\n` }),
    faultdrill: `exec ${faultdrill} "$@"\n`,
    ...Object.fromEntries(shortCommands.map((name) => [name, `exec ${faultdrill} ${name} "$@"\n`])),
  };
  await mkdir(binOf(directory), { recursive: true });
  if (!withHelm) await rm(join(binOf(directory), 'helm'), { force: true });
  for (const [name, body] of Object.entries(bodies)) {
    // Inside a pod, kubectl without a kubeconfig would use that pod's cluster.
    const script = `#!/bin/sh\n${exportsOf(drillVariables(directory))}unset KUBERNETES_SERVICE_HOST\n${body}`;
    await writeFileAtomic(join(binOf(directory), name), script, { mode: 0o755, fsync: false });
  }
  await writeFileAtomic(join(binOf(directory), '.faultdrill'), '', { fsync: false });
}
