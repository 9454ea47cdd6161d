import { readdirSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scaled } from '../../util/deadline.ts';
import { quote } from '../../util/quote.ts';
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
  await Promise.all([mkdir(started), mkdir(join(folder, 'created')), isHeld && writeFile(join(folder, 'held'), '')]);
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
