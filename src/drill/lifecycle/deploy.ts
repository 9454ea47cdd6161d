import type { CleanEnvironment, WantedImages } from '../../environment/environment.ts';
import { TimeoutProblem } from '../../util/poll.ts';
import { Problem } from '../../util/problem.ts';
import { recordDatabases } from '../database/ask.ts';
import { gatesOf } from '../plan/checks.ts';
import { hasHooks, usesHelm } from '../plan/plan.ts';
import { workspaceScript } from '../plan/repository.ts';
import { recordOutage } from '../record/outage.ts';
import type { RunningDrill } from '../running.ts';
import { moveChangesAside, recordWorkspace } from '../shell/workspace.ts';
import { awaitHealthy } from '../verify/healthy.ts';
import { observePaths } from '../verify/paths.ts';
import { settle } from '../verify/pending.ts';
import { verdictLimits } from '../verify/stuck-pods.ts';
import { applyNonWorkloads, applyWorkloads } from './apply.ts';
import { forgetHealthyValues } from './last-applied.ts';
import { breakRunningApp, withoutFaults } from './running-app.ts';

/** Deploys the plan's app, with its faults in it from the first pod on. Independent steps run at the same time. */
export async function deploy(drill: RunningDrill, environment: CleanEnvironment, images: WantedImages): Promise<void> {
  const { plan, context, probe } = drill;
  const imagesLoaded = environment.loadImages(images);
  const probeAndShellReady = Promise.all([
    imagesLoaded.then(() => probe.ensure(environment.probe.startSeconds)),
    preparePlayerShell(drill),
  ]);
  // A hook may use the probe or the shell, and a fault outside the namespace may keep the probe from starting.
  const needsProbeFirst = hasHooks(plan);

  const deployApp = async () => {
    await Promise.all([
      environment.createNamespace(context.namespace, plan.objects).catch(asClusterProblem),
      needsProbeFirst && probeAndShellReady,
    ]);
    await plan.app.prepare?.(context);
    for (const fault of plan.desired.faults) await fault.prepareCluster?.(context);
    const first = plan.app.startsHealthy ? withoutFaults(drill) : drill;
    await applyNonWorkloads(first);
    await imagesLoaded;
    await applyWorkloads(first);
    if (plan.app.startsHealthy) {
      await awaitHealthy(first);
      drill.databases = await recordDatabases(context, plan.desired.healthy, () => observePaths(first));
      await breakRunningApp(drill);
    }
    await injectFaults(drill);
  };
  await Promise.all([probeAndShellReady, deployApp()]);
}

/** No code of the scenario has run yet, so a timeout must not be reported as its mistake. */
function asClusterProblem(error: unknown): never {
  throw error instanceof TimeoutProblem ? new Problem(error.message, error.next) : error;
}

export async function preparePlayerShell({ plan, environment, shell }: RunningDrill): Promise<void> {
  shell.ownWorkspace?.begin();
  await environment.writeKubeconfig(plan.params.namespace);
  await shell.prepare(plan.params, usesHelm(plan));
  if (shell.keepsNotes) await moveChangesAside(environment.directory);
  await shell.sh(workspaceScript(plan));
  if (shell.keepsNotes) await recordWorkspace(environment.directory);
}

async function injectFaults(drill: RunningDrill): Promise<void> {
  for (const fault of drill.plan.faults) {
    if (!fault.inject) continue;
    await settle(drill, verdictLimits);
    // The objects may not be readable afterwards.
    if (gatesOf(fault).length > 0) await recordOutage(drill);
    await fault.inject(drill.context);
    if (gatesOf(fault).length === 0) await forgetHealthyValues(drill, fault);
  }
}
