import { delimiter, dirname } from 'node:path';
import { attach, type Cluster } from '../cluster/cluster.ts';
import { kubectlEnv, ownKubeconfig } from '../cluster/record.ts';
import type { Scenario, Scene } from '../kit/scenario.ts';
import { Probe } from '../probe/probe.ts';
import type { Current } from './current.ts';
import { type Plan, planOf, workspaceOf } from './plan.ts';
import { ownRepository } from './repository.ts';
import { playerEnv } from './wrappers.ts';

/** A plan on a cluster. */
export interface Stage {
  plan: Plan;
  cluster: Cluster;
  probe: Probe;
  scene: Scene;
  /** Runs commands as the player would type them, and returns what they printed. */
  asPlayer(commands: string): Promise<string>;
}

export function stageOf(plan: Plan, cluster: Cluster): Stage {
  const { slot, tools } = cluster;
  const probe = new Probe(cluster.api, cluster.kube, plan.setting.images.app);
  const ownEnv = {
    ...kubectlEnv(slot, ownKubeconfig(slot)),
    PATH: `${dirname(tools.kubectl)}${delimiter}${process.env.PATH}`,
  };
  const scene: Scene = {
    ...plan.setting,
    app: plan.app,
    kube: cluster.kube.in(plan.setting.namespace),
    send: (requests) => probe.send(requests),
    node: (script) => cluster.node(script),
    sh: async (commands) => (await shell(commands, ownEnv, slot.folder)).stdout,
  };
  const asPlayer = async (commands: string) => (await shell(commands, playerEnv(slot), slot.folder)).stdall;
  return { plan, cluster, probe, scene, asPlayer };
}

export async function openStage({ slot, record, started, ready }: Current, scenario: Scenario): Promise<Stage> {
  const place = { images: ready.images, hostPort: record.hostPort, workspace: workspaceOf(slot) };
  return stageOf(planOf(scenario, started.seed, place), await attach(slot, record));
}

async function shell(
  commands: string,
  env: Record<string, string>,
  cwd: string,
): Promise<{ stdout: string; stdall: string }> {
  const { $ } = await import('zx/core');
  const options = {
    cwd,
    env: { ...process.env, ...ownRepository, ...env },
    timeout: '180s',
    quiet: true,
    nothrow: true,
  } as const;
  const output = await $({ ...options, stdio: ['ignore', 'pipe', 'pipe'] })`bash -ec ${commands}`;
  if (!output.ok)
    throw new Error(output.stderr.trim() || output.stdout.trim() || `exit status ${output.exitCode ?? output.signal}`);
  return output;
}
