import { mysteryShop } from '../../../scenarios/_apps/mystery.ts';
import { ownedBy } from '../../api/manifests.ts';
import { isFailure } from '../../api/observation.ts';
import { type Scenario, scenarioSchema } from '../../api/scenario.ts';
import { findService, resolveTarget } from '../../api/target.ts';
import { locationOf } from '../../api/yaml.ts';
import { gatesOf, ownCheckIds } from '../../drill/plan/checks.ts';
import { commitsOf } from '../../drill/plan/commits.ts';
import { type Plan, paramsOf, placeholderLocation, previewPlan } from '../../drill/plan/plan.ts';
import { filesOf } from '../../drill/plan/repository.ts';
import { mistakeAt } from '../../drill/plan/scenario-error.ts';
import { isKind, isWorkload, titleOf } from '../../kube/kinds.ts';
import { asScenarioError } from './locate.ts';
import { validate } from './validate.ts';
import { wrapScenario } from './wrap.ts';

/** Computes the scenario for seed 0, so that a mistake shows before a cluster is touched. It returns the wrapped scenario. */
export function checkScenario(value: unknown, file: string): Scenario {
  validate(scenarioSchema, value, file);
  const scenario = wrapScenario(value as Scenario, file);
  const params = paramsOf(scenario, 0, placeholderLocation);
  scenario.story(params);
  const app = scenario.app(params);
  try {
    resolveTarget(app);
  } catch (error) {
    throw asScenarioError(error, file, 'app.target');
  }
  if (app.isolated && (scenario.nodes ?? 1) > 1)
    throw asScenarioError(new Error('only a cluster of one node can be isolated'), file, 'app.isolated');
  const plan = previewPlan(scenario, 0);
  for (const check of [checkTeamLabel, checkNamespaces, checkCheckIds]) check(plan, file);
  for (const commit of commitsOf(plan)) filesOf(plan, commit);
  if (scenario.mystery) previewPlan({ ...scenario, app: mysteryShop }, 0);
  return scenario;
}

function checkTeamLabel({ app: { team, ownsAll }, objects }: Plan, file: string): void {
  if (ownsAll || objects.some(({ metadata }) => metadata.labels?.team === team)) return;
  const found = [...new Set(objects.flatMap(({ metadata }) => metadata.labels?.team ?? []))];
  const others = found.length > 0 ? ` The manifests have team=${found.join(', team=')}.` : '';
  throw mistakeAt(
    { file },
    `app.team: no object has the label team=${team}. Add it to the metadata of the player's objects.${others}`,
  );
}

const existingNamespaces = ['default', 'kube-system', 'kube-public', 'kube-node-lease', 'local-path-storage'];

/** The player's workloads and the target's Service must be in the drill's namespace. Other objects need one that exists. */
function checkNamespaces({ app, params, objects }: Plan, file: string): void {
  if (app.ownsAll) return;
  if (params.namespace === 'default')
    throw mistakeAt({ file }, 'namespace: must not be one that the cluster already has');
  const created = objects.filter((object) => isKind(object, 'Namespace')).map(({ metadata }) => metadata.name);
  const service = findService(objects, app.target);
  for (const object of objects) {
    const namespace = object.metadata.namespace || params.namespace;
    if (namespace === params.namespace) continue;
    const mustBeInside = object === service || (isWorkload(object) && ownedBy(app)(object));
    // `prepare` may create namespaces that we cannot know of.
    if (!mustBeInside && (app.prepare || [...existingNamespaces, ...created].includes(namespace))) continue;
    throw mistakeAt(
      locationOf(object) ?? { file },
      `${titleOf(object)} is in namespace ${namespace}, but the drill runs in ${params.namespace}. Remove its metadata.namespace.`,
    );
  }
}

function checkCheckIds({ app, faults, checks }: Plan, file: string): void {
  const ids = checks.map(({ id }) => id);
  const written = [...app.checks, ...faults.flatMap((fault) => [...(fault.checks ?? []), ...gatesOf(fault)])];
  const taken = written.find(({ id }) => ownCheckIds.includes(id));
  if (taken)
    throw mistakeAt({ file }, `check ${taken.id}: every drill has a check with this id already. Give yours another id`);
  const known = `this app's checks are ${ids.join(', ')}`;
  for (const [index, { symptoms, shortcuts }] of faults.entries()) {
    if (!ids.some((id) => isFailure(symptoms[id])))
      throw mistakeAt({ file }, `faults[${index}].symptoms: must say how one check fails; ${known}`);
    const stray = shortcuts.findIndex(({ caughtBy }) => !ids.includes(caughtBy));
    if (stray >= 0)
      throw mistakeAt({ file }, `faults[${index}].shortcuts[${stray}].caughtBy: there is no such check; ${known}`);
  }
}
