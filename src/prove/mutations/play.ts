// Makes one generated change to a solved drill, and compares the verdict with the truth.

import { isDeepStrictEqual } from 'node:util';
import { lines } from '../../api/commands.ts';
import { namespacesOf } from '../../api/namespaces.ts';
import { drawFrom } from '../../api/random.ts';
import { changesSince, commandsOf, patchBetween, reversed } from '../../drill/changes/commands.ts';
import { comparable, readObjects } from '../../drill/changes/objects.ts';
import { manifestFinder } from '../../drill/ledger/ledger.ts';
import type { RunningDrill } from '../../drill/running.ts';
import type { Verdict } from '../../drill/store/verdict.ts';
import { isOnItsWay } from '../../drill/verify/stuck-pods.ts';
import { verify } from '../../drill/verify/verify.ts';
import type { Versions } from '../../kube/kinds.ts';
import { groupKindOf, keyOf } from '../../kube/kinds.ts';
import type { Kube, KubeObject } from '../../kube/objects.ts';
import { hasEnded, isReady, tolerate } from '../../kube/objects.ts';
import { succeeds } from '../../util/succeeds.ts';
import { describeReport, fixAll, sureVerdict } from '../play.ts';
import { script, type } from '../player.ts';
import { Untried } from '../untried.ts';
import { harmlessMakers } from './harmless.ts';
import type { Mutation, Picker } from './spoil.ts';
import { spoilers } from './spoil.ts';
import { failureAfterRestart } from './truth.ts';

export interface Mutated {
  change: string;
  harmless: boolean;
  verdict: Verdict;
  /** The ids of the checks that failed. */
  caughtBy: string[];
  /** Whether the app works after every pod is restarted. It is found only where it could make the verdict wrong. */
  lasts?: boolean;
}

/** One change in five is a harmless one. */
const harmlessShare = [true, false, false, false, false];
const mostDraws = 200;

async function drawMutation({ plan, environment }: RunningDrill, number: number): Promise<Mutation> {
  const isOfApp = manifestFinder(plan.objects, plan.params.namespace);
  const objects = (await readObjects(environment)).filter(isOfApp).sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  const draw = drawFrom(plan.params.seed + 1);
  let choice = 0;
  const pick: Picker = (items) =>
    items[draw.number(`${plan.scenario.id} ${number} ${choice++}`, 0, 0, items.length - 1)];
  const makers = pick(harmlessShare) ? harmlessMakers(plan) : spoilers;
  for (let attempt = 0; attempt < mostDraws; attempt += 1) {
    const mutation = pick(makers)?.(objects, pick);
    if (mutation && (await wouldChange(environment.kube, mutation))) return mutation;
  }
  throw new Untried('the API server accepted none of the generated changes');
}

/** The API server refuses many changes, and puts a default in place of some fields. */
async function wouldChange(kube: Kube, { object, before, after }: Mutation): Promise<boolean> {
  if (!after) return true;
  const within = kube.in(object.metadata.namespace ?? '');
  const result = before
    ? within.dryRunPatch(groupKindOf(object), object.metadata.name, patchBetween(before, after))
    : within.create(after, { dryRun: true });
  return result
    .then((stored) => !isDeepStrictEqual(comparable(stored), before), tolerate(400, 403, 409, 422, 500))
    .then(Boolean);
}

/** The drills in which the last change has been undone. */
export const stillSolved = new WeakSet<RunningDrill>();

/** An app that is not ours may lose its data with any pod. No truth can be found for it then. */
async function solveOnce(drill: RunningDrill): Promise<void> {
  if (stillSolved.delete(drill)) return;
  await fixAll(drill, script);
  const failure = drill.plan.app.startsHealthy && (await failureAfterRestart(drill));
  if (failure) throw new Untried(`the app does not survive a restart of every pod, even unchanged: ${failure}`);
}

/** `report` gets the result as soon as it is known. It throws if the verdict is wrong. */
export async function tryMutation(
  drill: RunningDrill,
  number: number,
  report: (mutated: Mutated) => void,
): Promise<void> {
  await solveOnce(drill);
  const [mutation, solved] = [await drawMutation(drill, number), await readObjects(drill.environment)];
  const { title: change, isHarmless: harmless = false } = mutation;
  await type(drill, lines(...commandsOf([mutation])));
  const { status: verdict, checks } = await sureVerdict(drill);
  const failed = checks.filter(({ status }) => status === 'fail');
  const failure = verdict === 'solved' ? await failureAfterRestart(drill) : undefined;
  report({
    change,
    harmless,
    verdict,
    caughtBy: failed.map(({ id }) => id),
    lasts: verdict === 'solved' ? !failure : undefined,
  });
  if (failure) throw new Error(`the verdict was solved, but after a restart of every pod: ${failure}`);
  // More pods may bring the fault itself back.
  const isOwnObjection =
    failed.some(({ id }) => id === 'cause' || !drill.plan.generalIds.includes(id)) && verdict === 'workaround';
  if (harmless && verdict !== 'solved' && !isOwnObjection)
    throw new Error(`a harmless change got the verdict ${verdict}:\n${describeReport({ status: verdict, checks })}`);
  if (await undo(drill, solved)) stillSolved.add(drill);
}

/** Returns whether the drill is solved again, so that the next change needs no reset. */
async function undo(drill: RunningDrill, solved: KubeObject[]): Promise<boolean> {
  const { environment, context, plan } = drill;
  const isOfProbe = ({ object }: Versions) =>
    [object.metadata.namespace, object.metadata.name].includes(environment.probe.namespace);
  const changes = reversed((await changesSince(environment, solved)).filter((change) => !isOfProbe(change)));
  // What holds data cannot be put back.
  if (changes.some(({ object, before }) => !before && /^(PersistentVolume|Namespace)/.test(object.kind))) return false;
  if (!(await succeeds(type(drill, lines(...commandsOf(changes), 'true'))))) return false;
  // A pod that has failed waits long for its next start.
  for (const namespace of namespacesOf(plan.app, context))
    for (const pod of await context.kube.in(namespace).list('Pod'))
      if (!isReady(pod) && !hasEnded(pod) && !isOnItsWay(pod))
        await context.kube.in(namespace).remove('Pod', pod.metadata.name);
  return (await verify(drill, undefined, () => {})).status === 'solved';
}
