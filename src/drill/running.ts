import type { DrillContext } from '../api/app.ts';
import type { ScenarioParams } from '../api/params.ts';
import type { Scenario } from '../api/scenario.ts';
import { untouchedDifferences } from '../environment/abilities/record.ts';
import type { Environment } from '../environment/environment.ts';
import { openEnvironment } from '../environment/open.ts';
import { UnreachableProblem } from '../kube/api.ts';
import { ApiError } from '../kube/objects.ts';
import { Probe } from '../probe/probe.ts';
import { exit, messageOf, runReset } from '../util/problem.ts';
import { succeeds } from '../util/succeeds.ts';
import { readPlayed } from './changes/played.ts';
import type { Ledger } from './ledger/ledger.ts';
import { type Location, type Plan, planOf } from './plan/plan.ts';
import { localShell, type PlayerShell, type PlayerShellFactory } from './shell/player-shell.ts';
import { type Current, noDrill } from './store/current.ts';
import type { Outage } from './store/outage.ts';
import { readOutage, requireWholeOutage } from './store/outage.ts';
import { excusedBy } from './store/upgrade.ts';

/** A plan, connected to the environment that it runs in. */
export interface RunningDrill {
  plan: Plan;
  environment: Environment;
  shell: PlayerShell;
  probe: Probe;
  context: DrillContext;
  /** The player's changes as the last `verify` saw them, if it got as far as the guards. */
  judged?: Ledger;
  /** What its databases said while the app was healthy. It is set from then until the outage is recorded. */
  databases?: Outage['databases'];
}

interface PlanInput extends Pick<ScenarioParams, 'seed' | 'images' | 'kubernetes'> {
  scenario: Scenario;
  healthy?: boolean;
}

const noNode = () => Promise.reject(new Error("A drill on a shared cluster has no node. Declare `needs: ['node']`."));

/** A failure of the node or the probe must not be reported as a mistake in the scenario that called it. */
function rethrow(error: unknown, isCallersMistake: boolean): never {
  if (isCallersMistake || error instanceof UnreachableProblem) throw error;
  throw new UnreachableProblem(messageOf(error), runReset, exit.environment, error);
}

export function connectDrill(
  environment: Environment,
  { scenario, seed, images, kubernetes, healthy }: PlanInput,
  shellFor: PlayerShellFactory = localShell,
): RunningDrill {
  const { api, kube, node, nodes, baseline, assignedNamespace } = environment;
  const shell = shellFor(environment);
  const location: Location = {
    images,
    kubernetes,
    nodes,
    port: shell.port,
    workspace: shell.workspace,
    assignedNamespace,
    systemNamespace: assignedNamespace && environment.probe.namespace,
    cluster: baseline && {
      baseline,
      hostPort: environment.hostPort,
      untouched: untouchedDifferences(environment.directory.home),
    },
    played: () => readPlayed(environment),
    excused: (found) => excusedBy(readOutage(environment.directory) ?? {}, found),
  };
  const plan = planOf(scenario, seed, location, healthy);
  const probe: Probe = new Probe(api, kube, plan.params, environment.probe.namespace);
  const context: DrillContext = {
    ...plan.params,
    app: plan.app,
    api,
    kube: kube.in(plan.params.namespace),
    awaitRouting: () => probe.awaitRouting(),
    // The probe answers 413 to too many requests. Any other error means that the probe itself does not work.
    send: (requests, from) =>
      (from ? probe.sendFrom({ namespace: plan.params.namespace, ...from }, requests) : probe.send(requests)).catch(
        (error) => rethrow(error, error instanceof ApiError && error.code === 413),
      ),
    node: node
      ? (script, name) => node(script, name).catch(async (error) => rethrow(error, await succeeds(node('true'))))
      : noNode,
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
  requireWholeOutage(directory);
  // If the cluster does not answer, the command itself says so.
  await environment.renewToken?.().catch(() => {});
  return connectDrill(environment, { scenario, seed, images, kubernetes }, shellFor);
}
