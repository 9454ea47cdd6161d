// Records what a team did to a healthy app, so that it can be shown, made again and undone.
import type { ScenarioParams } from '../../api/params.ts';
import { podSelectorOf } from '../../api/target.ts';
import type { RecordedBreak } from '../../catalogue/duel/recorded.ts';
import type { Diff } from '../../debrief/debrief.ts';
import { type Change, commandsOf, replacePodsCommand, reversed } from '../../drill/changes/commands.ts';
import { objectChanges } from '../../drill/changes/net.ts';
import { readObjects } from '../../drill/changes/objects.ts';
import { hiding } from '../../drill/changes/secrets.ts';
import { previewPlan } from '../../drill/plan/plan.ts';
import { knownSecrets } from '../../drill/record/activity.ts';
import type { RunningDrill } from '../../drill/running.ts';
import { groupKindOf, isWorkload, keyOf } from '../../kube/kinds.ts';
import { type Controller, type KubeObject, selects } from '../../kube/objects.ts';
import type { BreakTexts } from '../event/state.ts';
import { shareableChanges } from './shareable.ts';

export interface CapturedBreak
  extends Pick<RecordedBreak, 'page' | 'hints' | 'cause' | 'failingCheck' | 'culprits' | 'needs'>,
    Pick<ScenarioParams, 'namespace' | 'images' | 'nodes' | 'kubernetes'> {
  breaks: string[];
  mends: string[];
  /** The same commands and texts with no secret in them, and the `texts` for the private file. */
  shareable?: Shareable;
  /** For people to read. The values of Secrets are hidden. */
  diffs: Diff[];
  /** Set if the fault was drawn: why the team's own break was not used. */
  whyDrawn?: string;
}

export interface Shareable extends Pick<CapturedBreak, 'breaks' | 'mends' | 'page' | 'hints' | 'cause'> {
  texts: Record<string, string>;
}

/** What `judge` found in a break that it accepted. */
export interface Accepted {
  failingCheck: string;
  changes: Change[];
}

/** `since` is when the app was last healthy. */
export async function capture(
  { environment, plan }: RunningDrill,
  { failingCheck, changes }: Accepted,
  { page, hint1, hint2, hint3, cause }: BreakTexts,
  since: string,
): Promise<CapturedBreak> {
  const { namespace, images, nodes, kubernetes } = plan.params;
  const restarted = await restartedWorkloads(environment, changes, since);
  const beforeBreak = restarted.map(
    (each) => changes.find(({ object }) => keyOf(object) === keyOf(each))?.before ?? each,
  );
  const hide = hiding(await knownSecrets(environment, changes));
  const isOutside = ({ object }: Change) => object.metadata.namespace !== namespace;
  const hints: CapturedBreak['hints'] = [hint1, hint2, hint3];
  const shared = shareableChanges(changes, previewPlan(plan.scenario, plan.params.seed).desired.healthy);
  const commandsFor = (all: Change[]) => ({
    breaks: [...commandsOf(all), ...restarted.map(replacePodsCommand)],
    mends: [...commandsOf(reversed(all)), ...beforeBreak.map(replacePodsCommand)],
  });
  return {
    ...{ page, hints, cause, failingCheck, namespace, images, nodes, kubernetes },
    needs: changes.some(isOutside) ? ['cluster'] : undefined,
    culprits: changes.map((change) => ({
      kind: groupKindOf(change.object),
      name: change.object.metadata.name,
      namespace: isOutside(change) ? change.object.metadata.namespace : undefined,
    })),
    ...commandsFor(changes),
    shareable: { ...hide({ page, hints, cause }), ...commandsFor(shared.changes), texts: shared.texts },
    diffs: objectChanges(changes, { faults: [], namespace, trafficFlows: false, hide }).map(({ title, diff }) => ({
      title,
      diff: diff ?? '',
    })),
  };
}

/** The workloads of the healthy app that have none of their earlier pods left. */
async function restartedWorkloads(
  environment: RunningDrill['environment'],
  changes: Change[],
  since: string,
): Promise<KubeObject[]> {
  const [objects, pods] = await Promise.all([
    readObjects(environment, ['deployments', 'statefulsets', 'daemonsets', 'replicationcontrollers']),
    environment.kube.in(environment.assignedNamespace ?? '').list('Pod'),
  ]);
  const earlier = pods.filter(
    ({ metadata }) =>
      !metadata.deletionTimestamp && Date.parse(metadata.creationTimestamp ?? '') < Date.parse(since) - 1000,
  );
  const isNew = (workload: KubeObject) =>
    changes.some(({ object, before }) => !before && keyOf(object) === keyOf(workload));
  const hasEarlierPod = (workload: KubeObject) =>
    earlier.some(
      ({ metadata }) =>
        metadata.namespace === workload.metadata.namespace && selects(podSelectorOf(workload), metadata.labels),
    );
  return objects.filter(
    (object) =>
      isWorkload(object) &&
      Object.keys(podSelectorOf(object) ?? {}).length > 0 &&
      (object as Controller).spec.replicas !== 0 &&
      !isNew(object) &&
      !hasEarlierPod(object),
  );
}
