// A fault may stop what all checks depend on, such as the API server. Its gate then fails, and nothing else is asked.
import type { Fault } from '../../api/fault.ts';
import { gatesOf } from '../plan/checks.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { observeAll } from './observe.ts';

/** The failure of a gate, and the fault that has it. */
export async function closedGate(drill: RunningDrill): Promise<{ fault: Fault; result: Result } | undefined> {
  for (const fault of drill.plan.faults) {
    const result = (await observeAll(drill, gatesOf(fault))).find(({ status }) => status === 'fail');
    if (result) return { fault, result };
  }
  return undefined;
}

/** Behind a closed gate, nothing can be known of the other faults, so they count as present. */
export async function presentFaults(drill: RunningDrill): Promise<Fault[]> {
  const { plan, context } = drill;
  const closed = await closedGate(drill);
  const present = await Promise.all(
    plan.faults.map((fault) => (closed && closed.fault !== fault) || fault.present(context)),
  );
  return plan.faults.filter((_fault, index) => present[index]);
}
