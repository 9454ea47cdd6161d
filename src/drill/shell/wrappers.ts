import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import writeFileAtomic from 'write-file-atomic';
import type { DrillDirectory } from '../../cluster/home.ts';
import { kubectlEnv, playerKubeconfig } from '../../cluster/record.ts';
import { loopbackWithoutProxy } from '../../cluster/supplies/machine.ts';

import { quote } from '../../util/quote.ts';

export const binOf = (directory: DrillDirectory): string => join(directory.path, 'bin');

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

export const shortCommands = ['hint', 'verify', 'brief', 'debrief'];

/**
 * Each wrapper sets its own variables, so it reaches the drill whatever the calling shell has exported.
 * Give `toolbox` where the node may lack that image. It is then loaded before a kubectl command that names it.
 */
export async function writeWrappers(directory: DrillDirectory, kubectl: string, toolbox?: string): Promise<void> {
  const main = fileURLToPath(new URL('dist/src/cli/main.js', import.meta.resolve('faultdrill/package.json')));
  const faultdrill = [process.execPath, main];
  const programs = {
    kubectl: [kubectl],
    faultdrill,
    ...Object.fromEntries(shortCommands.map((name) => [name, [...faultdrill, name]])),
  };
  const exports = Object.entries(drillVariables(directory)).map(([name, value]) => `export ${name}=${quote(value)}\n`);
  await mkdir(binOf(directory), { recursive: true });
  for (const [name, words] of Object.entries(programs)) {
    const load = `case "$*" in *${quote(toolbox ?? '')}*) ${faultdrill.map(quote).join(' ')} __load-toolbox </dev/null >&2 ;; esac\n`;
    // Inside a pod, kubectl without a kubeconfig would use that pod's cluster.
    const script = `#!/bin/sh\n${exports.join('')}unset KUBERNETES_SERVICE_HOST\n${toolbox && name === 'kubectl' ? load : ''}exec ${words.map(quote).join(' ')} "$@"\n`;
    await writeFileAtomic(join(binOf(directory), name), script, { mode: 0o755, fsync: false });
  }
  await writeFileAtomic(join(binOf(directory), '.faultdrill'), '', { fsync: false });
}
