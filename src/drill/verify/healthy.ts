// Waits for an app that `startsHealthy`. Nothing is known about such an app, so a failure says all that the cluster knows.

import type { DrillContext } from '../../api/app.ts';
import { namespacesOf } from '../../api/namespaces.ts';
import { createsPods, titleOf } from '../../kube/kinds.ts';
import {
  type Condition,
  type Controller,
  hasCondition,
  isReady,
  type KubeObject,
  type Pod,
} from '../../kube/objects.ts';
import { unfinished } from '../../kube/rollout.ts';
import { ownerOf } from '../../kube/workload.ts';
import { scaled } from '../../util/deadline.ts';
import { Patience } from '../../util/patience.ts';
import { pollPatiently } from '../../util/poll.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { RunningDrill } from '../running.ts';
import { explain } from './explain.ts';
import { observePaths } from './paths.ts';
import { statusesOf } from './stuck-pods.ts';

const waits = {
  /** For the whole app. */
  startSeconds: 300,
  /** For a workload that has no running container, and so is not just slow. */
  blockedSeconds: 60,
  /** For the checks, once every pod is Ready. */
  answerSeconds: 45,
};

/** A container may crash a few times, until what it depends on is up. */
const mostRestarts = 4;

export class UnhealthyProblem extends Problem {
  constructor(findings: string[]) {
    super(
      `The app does not work here, even without a fault.\n${findings.map((finding) => `- ${finding}`).join('\n')}`,
      'In its faultdrill.yaml, supply what is missing under `add`, name what cannot run under `leaveOut`, or correct `checks`. If it needs its real secrets, write `secrets: real`. Then run `faultdrill adopt` again.',
      exit.usage,
    );
  }
}

interface Unready {
  object: KubeObject;
  what: string;
  pod?: Pod;
  /** Set on a Job that has given up, or whose pods keep failing. */
  hasFailed: boolean;
}

/** Returns when every workload is ready, every Job has completed and every path answers. */
export async function awaitHealthy(drill: RunningDrill): Promise<void> {
  const { plan, context } = drill;
  const blocked = new Map<KubeObject, Patience>();
  const isHopeless = ({ object, pod, hasFailed }: Unready) => {
    if (hasFailed) return true;
    const statuses = pod ? statusesOf(pod) : [];
    if (statuses.some(({ state, lastState }) => state?.running || state?.terminated || lastState?.terminated)) {
      blocked.delete(object);
      return statuses.some(({ restartCount }) => restartCount >= mostRestarts);
    }
    const patience = blocked.get(object) ?? new Patience(scaled(waits.blockedSeconds));
    blocked.set(object, patience);
    return patience.isOver();
  };
  const unready = await pollPatiently(
    () => findUnready(context, plan.objects),
    (found) => found.length === 0 || found.filter(isHopeless).length > 0,
    { seconds: scaled(waits.startSeconds + (plan.app.startSeconds ?? 0)), everyMs: 500 },
  );
  if (unready.length > 0)
    throw new UnhealthyProblem(
      await Promise.all(unready.map(({ what, object, pod }) => explain(context, what, object, pod))),
    );

  const failing = async () => (await observePaths(drill)).filter(({ status }) => status !== 'pass');
  const failed = await pollPatiently(failing, ({ length }) => length === 0, { seconds: scaled(waits.answerSeconds) });
  if (failed.length > 0) throw new UnhealthyProblem(failed.map(({ id, evidence }) => `Check ${id}: ${evidence}`));
}

async function findUnready(context: DrillContext, objects: KubeObject[]): Promise<Unready[]> {
  const lists = await Promise.all(namespacesOf(context.app, context).map((name) => context.kube.in(name).list('Pod')));
  const pods = lists.flat().filter((pod) => !pod.metadata.deletionTimestamp);
  const found = objects
    .filter((object) => createsPods(object) && object.kind !== 'CronJob')
    .map(async (object) => {
      const { name, namespace = context.namespace } = object.metadata;
      const live = await context.kube.in(namespace).get(object.kind, name);
      const what = whyNotReady(live);
      const { conditions, failed = 0 } = (live?.status ?? {}) as { conditions?: Condition[]; failed?: number };
      const hasFailed = object.kind === 'Job' && (hasCondition(conditions, 'Failed') || failed > mostRestarts);
      const own = pods.filter(
        (each) => each.metadata.namespace === namespace && (ownerOf(each) ?? each.metadata.name) === name,
      );
      // A pod that is not Ready says the most. But a Job's pod is Ready for as long as it works.
      const pod = own.find((each) => !isReady(each)) ?? (object.kind === 'Job' ? own[0] : undefined);
      return what ? [{ object, what, pod, hasFailed }] : [];
    });
  return (await Promise.all(found)).flat();
}

/** A Job may be removed as soon as it has completed. */
function whyNotReady(live: KubeObject | undefined): string | undefined {
  if (!live) return undefined;
  const { conditions, phase } = (live.status ?? {}) as { conditions?: Condition[]; phase?: string };
  if (live.kind === 'Job')
    return hasCondition(conditions, 'Complete') ? undefined : `${titleOf(live)} has not completed`;
  if (live.kind !== 'Pod') return unfinished(live as Controller);
  return phase === 'Succeeded' || hasCondition(conditions, 'Ready') ? undefined : `${titleOf(live)} is not ready`;
}
