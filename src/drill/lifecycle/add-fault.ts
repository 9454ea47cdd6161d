import { liveService } from '../../api/live.ts';
import { Manifests } from '../../api/manifests.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { RunningDrill } from '../running.ts';
import { faultRecordOf } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';

/** Puts one of the plan's faults into the running app, and keeps whatever the players have changed. */
export async function addFault({ plan, context }: RunningDrill, id: string, log: DrillLog): Promise<void> {
  const fault = plan.faults.find((each) => each.id === id);
  const service = await liveService(context);
  if (!fault || !service)
    throw new Problem('Their Service is gone, so there is nothing to break.', 'Reset the team.', exit.usage);
  const live = new Manifests([service], { ...plan.app.target, service: service.metadata.name });
  fault.breakManifests?.(live);
  await context.kube.patch('Service', service.metadata.name, [
    { op: 'replace', path: '/spec', value: live.get('Service').spec },
  ]);
  await fault.beforeWorkloads?.(context);
  log.append({ type: 'added', answer: faultRecordOf(fault) });
}
