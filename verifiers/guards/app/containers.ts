import { isDeepStrictEqual } from 'node:util';
import type { DrillContext } from '../../../src/api/app.ts';
import { podTemplateIn } from '../../../src/api/target.ts';
import {
  type Condition,
  type Container,
  type Controller,
  hasCondition,
  type KubeObject,
} from '../../../src/kube/objects.ts';
import { type Objection, objectTo, refTo } from '../difference.ts';
import { allContainers, type Original, objectToContainer, runsProgramOf, type Versions } from './versions.ts';

const replicasOf = (workload: KubeObject): number | undefined => (workload as Controller).spec.replicas;

/** Whether the app has several replicas of the workload. A fault may deploy it with none, and scale it up later. */
export const isRedundant = ({ workload, healthyWorkload }: Original): boolean =>
  (replicasOf(healthyWorkload) ?? 1) > 1 && replicasOf(workload) !== 1;

/** The container still runs its program, in its workload or in another one, such as a Job. */
export async function containerDifferences(context: DrillContext, versions: Versions): Promise<Objection[]> {
  const { workload, liveWorkload, isMain, healthy, deployed, live } = versions;
  const { name } = workload.metadata;
  const replicas = { before: replicasOf(workload), after: replicasOf(liveWorkload) };
  const scaled = (what: string) => [objectTo(refTo(workload), ['replicas'], `${name} ${what}.`, replicas)];
  if (replicas.after === 0 && replicas.before !== 0) return scaled('is scaled to zero');
  if (replicas.after === 1 && isRedundant(versions)) return scaled('now has one replica, and so no spare');
  if (!live) return (await runsElsewhere(context, versions)) ? [] : [objectToContainer(versions, [], 'is gone')];

  // Traffic shows what the target runs. Where the fault is in the image or the command, a fix may write any.
  const isTarget = isMain && name === context.app.target.name;
  if (isTarget || !isDeepStrictEqual(programOf(healthy.container), programOf(deployed.container))) return [];
  if (runsProgramOf(healthy.container, live.container)) return [];
  return [objectToContainer(versions, ['command'], 'no longer does its work', programOf(live.container))];
}

const programOf = ({ image, command, args }: Container) => ({ image, command, args });

function runsPods({ spec, status }: KubeObject): boolean {
  const { suspend, replicas, parallelism, completions } = spec as Record<string, unknown>;
  const hasFailed = hasCondition((status as { conditions?: Condition[] } | undefined)?.conditions, 'Failed');
  return !suspend && ![replicas, parallelism, completions].includes(0) && !hasFailed;
}

async function runsElsewhere({ kube, app }: DrillContext, { healthy }: Versions): Promise<boolean> {
  const lists = await Promise.all(['Job', 'CronJob', 'Deployment', 'StatefulSet'].map((kind) => kube.list(kind)));
  return lists
    .flat()
    .filter(
      ({ kind, metadata }) => !app.manifests.some((old) => old.kind === kind && old.metadata.name === metadata.name),
    )
    .filter(runsPods)
    .flatMap((object) => podTemplateIn(object) ?? [])
    .flatMap(allContainers)
    .some((container) => runsProgramOf(healthy.container, container));
}
