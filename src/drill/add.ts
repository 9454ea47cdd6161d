import { Manifests } from '../kit/manifests.ts';
import { exit, Problem } from '../kit/problem.ts';
import { answerOf } from './events.ts';
import type { DrillLog } from './log.ts';
import type { Stage } from './stage.ts';

/** Puts one of the stage's faults into the running app, and keeps whatever the players have changed. */
export async function addFault({ plan, scene }: Stage, id: string, log: DrillLog): Promise<void> {
  const fault = plan.faults.find((each) => each.id === id);
  const service = await scene.kube.get('Service', plan.app.target.name);
  if (!fault || !service)
    throw new Problem('Their Service is gone, so there is nothing to break.', 'Reset the team.', exit.usage);
  const live = new Manifests([service], plan.app.target);
  fault.edit?.(live);
  await scene.kube.patch('Service', service.metadata.name, [
    { op: 'replace', path: '/spec', value: live.get('Service').spec },
  ]);
  await fault.arm?.(scene);
  log.append({ type: 'added', answer: answerOf(fault) });
}
