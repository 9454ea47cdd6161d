import { existsSync, readdirSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { quote } from '../../util/quote.ts';
import { succeeds } from '../../util/succeeds.ts';
import { engineName, kind } from '../engine.ts';
import type { DrillDirectory } from '../home.ts';
import { kindKubeconfig } from '../kubeconfig.ts';
import { type ClusterRecord, clusterFolder, nodeNames } from '../record.ts';

/** A running `kind create cluster` command. */
export interface KindCreate {
  done: Promise<unknown>;
  hasExited(): boolean;
  /** On how many nodes systemd is up. Do not run a command on a node before that; kind-engine.sh explains why. */
  startedNodes(): number;
  /** Lets kind go on, if it is held. */
  release(): Promise<void>;
  cancel(): void;
}

/** If `isHeld`, kind starts the nodes and then waits. */
export async function startKindCreate(
  directory: DrillDirectory,
  { tools, nodeCount }: ClusterRecord,
  { image, config, isHeld }: { image: string; config: object; isHeld: boolean },
): Promise<KindCreate> {
  const folder = await mkdtemp(join(clusterFolder(directory), 'kind-'));
  const [wrapper, started] = [join(folder, engineName(tools)), join(folder, 'started')];
  await Promise.all(['creating', 'created', 'started'].map((name) => mkdir(join(folder, name))));
  if (isHeld) await writeFile(join(folder, 'held'), '');
  const settings = {
    engine: tools.engine,
    flags: tools.containerFlags?.join(' ') ?? '',
    seconds: scaled(180),
    pause: scaled(70 * (nodeCount ?? 1)) / 1000,
    folder,
    nodes: nodeNames(directory, nodeCount).join(' '),
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${quote(String(value))}`);
  const body = await readFile(new URL('kind-engine.sh', import.meta.url), 'utf8');
  await writeFile(wrapper, ['#!/bin/sh', ...lines, body].join('\n'), { mode: 0o755 });

  const controller = new AbortController();
  let exited = false;
  // If faultdrill is killed, kind keeps running and may fail later. Without --retain, it would then delete any newer
  // cluster with the same name.
  const args = ['--retain', '--name', directory.cluster, '--image', image, '--kubeconfig', kindKubeconfig(directory)];
  const done = kind({ ...tools, engine: wrapper }, ['create', 'cluster', ...args, '--config', '-'], {
    input: JSON.stringify(config),
    seconds: 600,
    cancelSignal: controller.signal,
  }).finally(() => (exited = true));
  return {
    done,
    hasExited: () => exited,
    startedNodes: () => readdirSync(started).length,
    release: () => rm(join(folder, 'held'), { force: true }),
    cancel: () => controller.abort(),
  };
}

/**
 * Nodes go on being created after kind has failed on one of them, or after faultdrill was killed. This waits for those
 * that have begun, and keeps the others from beginning, so that none appears after the cluster was removed.
 */
export async function endKindCreates(directory: DrillDirectory): Promise<void> {
  const isRunning = (pid: string) => succeeds((async () => process.kill(Number(pid), 0))());
  const close = async (creating: string) => {
    for (const pid of await readdir(creating).catch(() => []))
      if (!(await isRunning(pid))) await rm(join(creating, pid), { force: true });
    return (await succeeds(rmdir(creating))) || !existsSync(creating);
  };
  const names = (await readdir(clusterFolder(directory))).filter((name) => name.startsWith('kind-'));
  for (const name of names)
    await poll(() => close(join(clusterFolder(directory), name, 'creating')), Boolean, { seconds: scaled(60) });
}
