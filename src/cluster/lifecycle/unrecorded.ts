// Finds what a home has started by its names and labels, for when the records are lost or the home has been moved.
import { existsSync } from 'node:fs';
import { type Engine, engine, engineName } from '../engine.ts';
import { type DrillDirectory, findHome, type Home } from '../home.ts';
import { readCluster } from '../record.ts';
import { stopDaemon } from '../supplies/embedded/daemon.ts';
import { findEngine } from '../supplies/host/engines.ts';
import { lastEngine } from '../supplies/host/tools.ts';

/** The home that created the directory's cluster, if that was at another path and is no longer there. */
export function formerHome(directory: DrillDirectory): Home | undefined {
  const state = readCluster(directory)?.home;
  if (!state || state === directory.home.state) return undefined;
  const isCopy = existsSync(directory.path.replace(directory.home.state, () => state));
  return isCopy ? undefined : findHome({ FAULTDRILL_HOME: state });
}

/** Removes the home's embedded engine, and its containers on the user's engine. */
export async function removeUnrecorded(home: Home): Promise<void> {
  await stopDaemon(home);
  const path = (await findEngine()).found?.path;
  const engines = [lastEngine(home), path && { engine: path, env: { DOCKER_HOST: process.env.DOCKER_HOST ?? '' } }];
  const isOurs = (name: string) => new RegExp(`^faultdrill-${home.id}[-.]`).test(name);
  for (const tools of engines) if (tools) await removeLabelled(tools, isOurs);
}

/** kind labels its nodes, and faultdrill labels its terminals. */
async function removeLabelled(tools: Engine, isOurs: (name: string) => boolean): Promise<void> {
  for (const label of ['faultdrill/home', 'io.x-k8s.kind.cluster']) {
    const list = ['ps', '--all', '--filter', `label=${label}`, '--format', '{{.Names}}'];
    // An engine that does not respond runs no container.
    const names = (await engine(tools, list, { seconds: 15 }).catch(() => '')).split('\n').filter(isOurs);
    // A sidecar sorts before its terminal. Podman keeps a container whose network another one uses.
    for (const name of names.sort()) {
      await engine(tools, ['rm', '--force', '--volumes', name]);
      if (engineName(tools) !== 'podman') continue;
      const volumes = await engine(tools, ['volume', 'ls', '--quiet', '--filter', `label=${name}`]);
      if (volumes) await engine(tools, ['volume', 'rm', '--force', ...volumes.split('\n')]);
    }
  }
}
