import { liveService } from '../../api/live.ts';
import { Manifests } from '../../api/manifests.ts';
import { readNodeFacts } from '../../cluster/baseline/node.ts';
import { keyOf } from '../../kube/kinds.ts';
import { Refusal } from '../../util/problem.ts';
import { breakAndCompare } from '../changes/broken-fields.ts';
import { readBrokenNode } from '../changes/node.ts';
import { comparable } from '../changes/objects.ts';
import { cluesOf } from '../record/clues.ts';
import type { RunningDrill } from '../running.ts';
import { faultRecordOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { readOutage, writeOutage } from '../store/outage.ts';

/** Puts one of the plan's faults into the running app, and keeps whatever the players have changed. */
export async function addFault(drill: RunningDrill, id: string, log: DrillLog): Promise<void> {
  const { plan, context, environment } = drill;
  const fault = plan.faults.find((each) => each.id === id);
  const service = await liveService(context);
  if (!fault || !service) throw new Refusal('Their Service is gone, so there is nothing to break.', 'Reset the team.');
  const target = { ...plan.app.target, service: service.metadata.name };
  const live = new Manifests([service], target);
  fault.prepareManifests?.(live);
  const fields = breakAndCompare(live, fault);
  // The last ones allow traffic, so they go first. Then nothing is cut off but what the fault is about.
  const added = live.objects.filter((object) => keyOf(object) !== keyOf(service)).reverse();
  for (const object of added) await context.kube.apply(object);
  await context.kube.patch('Service', service.metadata.name, [
    { op: 'replace', path: '/spec', value: live.get('Service').spec },
  ]);
  const facts = fault.needs?.includes('node') && (await readNodeFacts(context.node));
  await fault.beforeWorkloads?.(context);

  // The fault becomes part of the outage's start, so that the debrief shows its fix as a change.
  const outage = readOutage(environment.directory);
  if (!outage) return log.append({ type: 'added', answer: faultRecordOf(fault, fields) });
  const objects = outage.objects.map((object) => {
    if (keyOf(object) !== keyOf(service)) return object;
    const recorded = new Manifests([object], target);
    fault.breakManifests?.(recorded);
    return comparable(recorded.get('Service'));
  });
  for (const { kind, metadata } of added) {
    const stored = await context.kube.get(kind, metadata.name);
    if (stored) objects.push(comparable(stored));
  }
  const node = facts ? await readBrokenNode(context.node, facts, outage.node) : outage.node;
  const { [id]: clues = [] } = await cluesOf(drill, objects, [node]);
  log.append({ type: 'added', answer: faultRecordOf(fault, fields, clues.length > 0) });
  await writeOutage(environment.directory, { ...outage, objects, node, clues: { ...outage.clues, [id]: clues } });
}
