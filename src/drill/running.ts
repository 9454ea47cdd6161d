import type { DrillContext, Scenario, ScenarioParams } from '../api/scenario.ts';
import { systemNamespaceOf } from '../environment/namespace/record.ts';
import { type Site, siteOf } from '../environment/open.ts';
import { Probe } from '../probe/probe.ts';
import { type Plan, planOf } from './plan/plan.ts';
import { localShell, type PlayerShell, type PlayerShellFactory } from './shell/player-shell.ts';
import type { Current } from './store/current.ts';

/** A plan on a cluster. */
export interface RunningDrill {
  plan: Plan;
  site: Site;
  shell: PlayerShell;
  probe: Probe;
  context: DrillContext;
}

export interface Casting {
  scenario: Scenario;
  seed: number;
  images: ScenarioParams['images'];
  kubernetes?: string;
  healthy?: boolean;
}

export function stageOf(
  site: Site,
  { scenario, seed, images, kubernetes, healthy }: Casting,
  makeDesk: PlayerShellFactory = localShell,
): RunningDrill {
  const { api, kube, node, teamNamespace } = site;
  const shell = makeDesk(site);
  const plan = planOf(
    scenario,
    seed,
    { images, kubernetes, port: shell.port, workspace: shell.workspace, tenant: teamNamespace?.namespace },
    healthy,
  );
  const probe = new Probe(api, kube, plan.params, teamNamespace && systemNamespaceOf(teamNamespace));
  const context: DrillContext = {
    ...plan.params,
    app: plan.app,
    kube: kube.in(plan.params.namespace),
    send: (requests) => probe.send(requests),
    node: (script) => node(script),
    sh: shell.sh,
  };
  return { plan, site, shell, probe, context };
}

export async function openStage(
  { directory, started, ready }: Current,
  scenario: Scenario,
  shell?: PlayerShellFactory,
): Promise<RunningDrill> {
  return stageOf(
    await siteOf(directory),
    { scenario, seed: started.seed, images: ready.images, kubernetes: started.kubernetes },
    shell,
  );
}
