import type { Stage } from '../drill/stage.ts';
import type { Light } from './state.ts';

/** The drill's own traffic checks, one by one and only as far as the first that fails. It earns no points: `verify` does. */
export async function pulse({ plan, scene, probe }: Stage): Promise<Light> {
  try {
    // `steady` takes seconds, and the strip already shows what it looks for.
    for (const check of plan.checks.filter(({ id, kind }) => kind === 'traffic' && id !== 'steady')) {
      const { status } = await check.observe(scene);
      if (status !== 'pass') return status === 'fail' ? 'down' : 'unknown';
    }
    return 'up';
  } catch {
    await probe.ensure(0).catch(() => {});
    return 'unknown';
  }
}
