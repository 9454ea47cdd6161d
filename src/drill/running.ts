import type { DrillContext } from '../api/app.ts';
import type { ScenarioParams } from '../api/params.ts';
import type { Scenario } from '../api/scenario.ts';
import type { Environment } from '../environment/environment.ts';
import { openEnvironment } from '../environment/open.ts';
import { Probe } from '../probe/probe.ts';
import { type Plan, planOf } from './plan/plan.ts';
import { localShell, type PlayerShell, type PlayerShellFactory } from './shell/player-shell.ts';
import { type Current, noDrill } from './store/current.ts';

/** A plan, connected to the environment that it runs in. */
export interface RunningDrill {
  plan: Plan;
  environment: Environment;
  shell: PlayerShell;
  probe: Probe;
  context: DrillContext;
}

interface PlanInput extends Pick<ScenarioParams, 'seed' | 'images' | 'kubernetes'> {
  scenario: Scenario;
  healthy?: boolean;
}

const noNode = () => Promise.reject(new Error("A drill on a shared cluster has no node. Declare `needs: ['node']`."));

export function connectDrill(
  environment: Environment,
  { scenario, seed, images, kubernetes, healthy }: PlanInput,
  shellFor: PlayerShellFactory = localShell,
): RunningDrill {
  const { api, kube, node = noNode, assignedNamespace } = environment;
  const shell = shellFor(environment);
  const location = { images, kubernetes, port: shell.port, workspace: shell.workspace, assignedNamespace };
  const plan = planOf(scenario, seed, location, healthy);
  const probe = new Probe(api, kube, plan.params, environment.probe.namespace);
  const context: DrillContext = {
    ...plan.params,
    app: plan.app,
    kube: kube.in(plan.params.namespace),
    send: (requests) => probe.send(requests),
    node,
    sh: shell.sh,
  };
  return { plan, environment, shell, probe, context };
}

/** Connects to a drill that an earlier command started. */
export async function reconnectDrill(
  { directory, started: { seed, kubernetes }, ready: { images } }: Current,
  scenario: Scenario,
  shellFor?: PlayerShellFactory,
): Promise<RunningDrill> {
  const environment = await openEnvironment(directory);
  if (!environment) throw noDrill(directory);
  return connectDrill(environment, { scenario, seed, images, kubernetes }, shellFor);
}
