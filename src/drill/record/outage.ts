// Records the start of an outage, which the general guards and the debrief compare with.

import { isComparison } from '../../../verifiers/guards/desired.ts';
import { differenceOf } from '../../../verifiers/guards/difference.ts';
import { factsOf } from '../../cluster/baseline/baseline.ts';
import { readBrokenNode } from '../changes/node.ts';
import { readAllObjects } from '../changes/objects.ts';
import { secretsOf } from '../changes/secrets.ts';
import { gatesOf } from '../plan/checks.ts';
import { hasHooks, hasNodeFault } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import { openLog } from '../store/current.ts';
import { readOutage, writeOutage } from '../store/outage.ts';
import { cluesOf } from './clues.ts';

export async function recordOutage(drill: RunningDrill): Promise<void> {
  const { plan, environment, context, databases } = drill;
  const { faults, checks, desired } = plan;
  const baseline = hasNodeFault(plan) && environment.baseline?.();
  const readNode = (name: string) =>
    baseline && readBrokenNode((script) => context.node(script, name), factsOf(baseline, name));
  const earlier = faults.flatMap(gatesOf).length > 0 && readOutage(environment.directory);
  const [{ objects, generated }, excused, [node, ...others]] = await Promise.all([
    earlier || readAllObjects(environment),
    // Without a hook, the cluster is exactly what the manifests say.
    // A fault may keep a guard from working. Then nothing is excused.
    Promise.all(
      hasHooks(plan) ? checks.filter(isComparison).map((check) => check.differences(context).catch(() => [])) : [],
    ),
    Promise.all(environment.nodes.flatMap((name) => readNode(name) || [])),
  ]);
  const { namespace } = context;
  const recording = openLog(environment.directory)
    ? undefined
    : { namespace, at: new Date().toISOString(), audited: await environment.beginRecording() };
  const own = objects.filter(({ type }) => type !== 'bootstrap.kubernetes.io/token');
  const secrets = secretsOf([...own, ...desired.healthy], objects);
  await writeOutage(environment.directory, {
    objects,
    generated,
    differences: excused.flat().map(differenceOf),
    node,
    workers: others,
    clues: await cluesOf(drill, objects, [node, ...others]),
    recording,
    databases: databases ?? readOutage(environment.directory)?.databases,
    secrets,
  });
}
