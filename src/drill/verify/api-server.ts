// A drill whose fault stops the API server is `broken` while that does not answer. Any other drill is then `unknown`.
import { apiServerCheck } from '../../../verifiers/api-server.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { observeAll } from './observe.ts';

/** The failed check, if the drill has such a fault and its API server does not answer. It throws if the node is down. */
export async function stoppedApiServer(drill: RunningDrill): Promise<Result | undefined> {
  const [result] = await observeAll(
    drill,
    drill.plan.checks.filter(
      ({ id }) => id === apiServerCheck && drill.plan.reference.faults.some(({ stopsApiServer }) => stopsApiServer),
    ),
  );
  if (result?.status !== 'fail') return undefined;
  await drill.context.node('true');
  return result;
}
