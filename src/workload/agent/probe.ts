import { setTimeout as pause } from 'node:timers/promises';
import type { PlanResults, ProbePlan, ProbeRequest } from './protocol.ts';
import { send } from './send.ts';

/** Requests are limited to about 100 a second, so that a check does not become a load test. */
const gapMs = 10;

export function probe(plans: ProbePlan[]): Promise<PlanResults[]> {
  let next = 0;
  const paced = async (request: ProbeRequest) => {
    next = Math.max(next, performance.now()) + gapMs;
    await pause(next - performance.now() + (request.delayMs ?? 0));
    return send(request);
  };
  return Promise.all(
    plans.map(async (plan) => {
      const always = await Promise.all(plan.always.map(paced));
      return { always, onFailure: always.every(({ ok }) => ok) ? [] : await Promise.all(plan.onFailure.map(paced)) };
    }),
  );
}
