// The steps that starting and resetting a drill are made of.

import { locked } from '../../util/lock.ts';
import { brokenFieldsOf } from '../changes/broken-fields.ts';
import { hiding } from '../changes/secrets.ts';
import { emptySpool } from '../commands/spool.ts';
import { abilitiesFor } from '../plan/abilities.ts';
import { briefingOf } from '../plan/briefing.ts';
import { imagesFor } from '../plan/images.ts';
import { entryIn } from '../plan/namespace.ts';
import { type Plan, previewPlan, usesHelm } from '../plan/plan.ts';
import { refuseIfNotShared, refuseOtherVersion } from '../plan/requirements.ts';
import { recordOutage } from '../record/outage.ts';
import { connectDrill, type RunningDrill } from '../running.ts';
import { writePrompt } from '../shell/prompt.ts';
import { returnNotes } from '../shell/workspace.ts';
import { createLog, lockOf, noDrill, openLog } from '../store/current.ts';
import { eventsOf, faultRecordOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { readOutage, removeOutage } from '../store/outage.ts';
import { confirmOutage } from '../verify/confirm.ts';
import { settle } from '../verify/pending.ts';
import { verdictLimits } from '../verify/stuck-pods.ts';
import { blameScenario } from './blame.ts';
import { deploy } from './deploy.ts';
import type { DrillOptions, ScenarioSelection } from './options.ts';
import { endDrill } from './stop.ts';
import { watchingForStop } from './stop-request.ts';

export interface StepContext extends DrillOptions, ScenarioSelection {
  /** Set to deploy the app without its faults. */
  healthy?: boolean;
  /** Set if this scenario and seed have already worked in this drill, so that a failure is not the scenario's. */
  hasWorked?: boolean;
  /** Set by the step that deploys the drill. */
  drill?: RunningDrill;
}

export type Step = (context: StepContext) => Promise<unknown>;

/** Runs the steps in order while it holds the directory's lock, and returns the drill that they deployed. */
export function runSteps(doing: string, steps: Step[], given: StepContext): Promise<RunningDrill> {
  return locked(lockOf(given.directory), doing, 0, async () => {
    const context = { ...given };
    await watchingForStop(given.directory, given.onStop, async () => {
      for (const step of steps) await step(context);
    });
    return deployedDrill(context);
  });
}

function deployedDrill({ drill }: StepContext): RunningDrill {
  if (!drill) throw new Error('No step has deployed the drill.');
  return drill;
}

export function logOf({ directory }: StepContext): DrillLog {
  const log = openLog(directory);
  if (!log) throw noDrill(directory);
  return log;
}

/** The code of a user's scenario may use the toolbox without naming it in the plan. */
const wantedImages = ({ choice, withToolbox }: StepContext, preview: Plan) =>
  imagesFor(preview, withToolbox || choice.folder !== undefined || choice.drawnFolders !== undefined);

/** This comes before the current drill is stopped, so that a start that cannot work loses nothing. */
export async function checkEnvironment(context: StepContext): Promise<void> {
  const { provider, scenario, choice } = context;
  const preview = previewPlan(scenario, choice.seed);
  refuseOtherVersion(scenario, context.kubernetes);
  if (provider.isShared) refuseIfNotShared(scenario, choice.seed);
  context.kubernetes = await provider.check();
  refuseOtherVersion(scenario, context.kubernetes);
  await provider.fetchImages(wantedImages(context, preview).roles);
  if (usesHelm(preview)) await provider.installHelm();
}

export async function endPrevious({ directory, provider }: StepContext): Promise<void> {
  await endDrill(directory);
  await provider.releasePrevious();
}

export function beginLog({ directory, scenario, choice, kubernetes }: StepContext): Promise<DrillLog> {
  const { title, minutes, topics } = scenario;
  return createLog(directory, { ...choice, kubernetes, title, minutes, topics });
}

/** Deploys the drill in a clean environment, and waits until its outage shows. */
export async function deployAndConfirm(context: StepContext): Promise<void> {
  const { provider, progress, scenario, choice, healthy, hasWorked, shell } = context;
  const { seed, folder = choice.drawnFolders?.[0] } = choice;
  const preview = previewPlan(scenario, seed);
  const wanted = wantedImages(context, preview);
  const { isolated } = preview.app;
  const needs = { nodeCount: scenario.nodes, roles: wanted.roles, abilities: abilitiesFor(preview), isolated };
  await removeOutage(context.directory);
  context.drill = await provider.withCleanEnvironment(async (environment) => {
    const { images, kubernetes } = environment;
    const drill = connectDrill(environment, { scenario, seed, images, kubernetes, healthy }, shell);
    try {
      await progress.step('Deploying the app', () => deploy(drill, environment, wanted));
      if (!healthy) await progress.step('Confirming the outage', () => confirmOutage(drill));
      else await settle(drill, verdictLimits);
      await recordOutage(drill);
      return drill;
    } catch (error) {
      throw folder && !hasWorked ? blameScenario(error, folder, drill.plan) : error;
    }
  }, needs);
}

export async function recordReady(context: StepContext): Promise<void> {
  const { plan, environment, shell } = deployedDrill(context);
  const { namespace, images, url, workspace } = plan.params;
  const fields = brokenFieldsOf(plan.app, plan.faults, plan.prepared);
  const { secrets = [], clues = {} } = readOutage(context.directory) ?? {};
  const hide = hiding(secrets);
  const [audited] = await Promise.all([
    environment.beginRecording(),
    shell.ownWorkspace?.handOver(),
    emptySpool(context.directory),
    writePrompt(context.directory, plan.scenario.title),
  ]);
  const isReset = eventsOf(logOf(context).read(), 'reset').length > 0;
  if (shell.keepsNotes) for (const note of await returnNotes(context.directory, isReset)) context.progress.note(note);
  logOf(context).append({
    type: 'ready',
    namespace,
    images,
    url: entryIn(plan.objects) ? url : null,
    workspace: plan.app.repository ? workspace : null,
    briefing: briefingOf(plan),
    answers: plan.faults.map((fault) =>
      faultRecordOf(
        { ...fault, ...hide({ lesson: fault.lesson, fixes: fault.fixes }) },
        fields.get(fault),
        Boolean(clues[fault.id]?.length),
      ),
    ),
    audited,
  });
}
