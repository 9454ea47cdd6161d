import { isDeepStrictEqual } from 'node:util';
import type { DrillContext } from '../../../src/api/app.ts';
import { templateOf } from '../../../src/api/target.ts';
import {
  type Condition,
  type Container,
  type Controller,
  hasCondition,
  type KubeObject,
  type PodTemplate,
} from '../../../src/kube/objects.ts';
import { allContainers, type Original, runsProgramOf, type Versions } from './versions.ts';

const replicasOf = (workload: KubeObject): number | undefined => (workload as Controller).spec.replicas;

/** Whether the app has several replicas of the workload. A fault may deploy it with none, and scale it up later. */
export const isRedundant = ({ workload, healthyWorkload }: Original): boolean =>
  (replicasOf(healthyWorkload) ?? 1) > 1 && replicasOf(workload) !== 1;

/** The container still runs its program, in its workload or in another one, such as a Job. */
export async function containerDifferences(context: DrillContext, versions: Versions): Promise<string[]> {
  const { title, workload, liveWorkload, isMain, healthy, deployed, live } = versions;
  const { name } = workload.metadata;
  if (replicasOf(liveWorkload) === 0 && replicasOf(workload) !== 0) return [`${name} is scaled to zero.`];
  if (replicasOf(liveWorkload) === 1 && isRedundant(versions)) return [`${name} now has one replica, and so no spare.`];
  if (!live) return (await runsElsewhere(context, versions)) ? [] : [`${title} is gone.`];

  // Traffic shows what the target runs. Where the fault is in the image or the command, a fix may write any.
  const isTarget = isMain && name === context.app.target.name;
  if (isTarget || !isDeepStrictEqual(programOf(healthy.container), programOf(deployed.container))) return [];
  return runsProgramOf(healthy.container, live.container) ? [] : [`${title} no longer does its work.`];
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
    .map((object) => {
      const { jobTemplate } = object.spec as { jobTemplate?: { spec: { template: PodTemplate } } };
      return jobTemplate?.spec.template ?? templateOf(object);
    })
    .flatMap(allContainers)
    .some((container) => runsProgramOf(healthy.container, container));
}
