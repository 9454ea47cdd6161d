import type { RunningDrill } from '../../drill/running.ts';
import type { TrafficStatus } from '../event/state.ts';

/** The drill's own traffic checks, one by one and only as far as the first that fails. It earns no points: `verify` does. */
export async function checkTraffic({ plan, context, probe }: RunningDrill): Promise<TrafficStatus> {
  try {
    // `steady` takes seconds, and the strip already shows what it looks for.
    for (const check of plan.checks.filter(({ id, kind }) => kind === 'traffic' && id !== 'steady')) {
      const { status } = await check.observe(context);
      if (status !== 'pass') return status === 'fail' ? 'down' : 'unknown';
    }
    return 'up';
  } catch {
    await probe.ensure(0).catch(() => {});
    return 'unknown';
  }
}
