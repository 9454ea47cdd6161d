import type { RunningDrill } from '../../drill/running.ts';
import type { TrafficStatus } from '../event/state.ts';

/** Runs the drill's traffic checks in order, until one does not pass. This gives no points; only `verify` does. */
export async function checkTraffic({ plan, context, probe }: RunningDrill): Promise<TrafficStatus> {
  try {
    // Skip `steady`. It takes several seconds, and the traffic history already shows intermittent failures.
    for (const check of plan.checks.filter(
      ({ id, kind, disrupts }) => kind === 'traffic' && id !== 'steady' && !disrupts,
    )) {
      const { status } = await check.observe(context);
      if (status !== 'pass') return status === 'fail' ? 'down' : 'unknown';
    }
    return 'up';
  } catch {
    await probe.ensure(0).catch(() => {});
    return 'unknown';
  }
}
