import type { DrillEvent } from '../drill/store/events.ts';
import { trafficFlows } from '../drill/store/verdict.ts';

/** A time in which traffic was measured to be down. `to` is null if it was not seen to come back. */
export interface MeasuredOutage {
  from: number;
  to: number | null;
}

/** Whether this event shows that traffic flows. It is undefined if the event shows neither. */
export function measured(event: DrillEvent): boolean | undefined {
  if (event.type === 'ready') return false;
  if (event.type === 'traffic') return event.flows;
  if (event.type !== 'verified') return undefined;
  const hasFailed = event.checks.some(({ kind, status }) => kind === 'traffic' && status === 'fail');
  return hasFailed ? false : trafficFlows(event) || undefined;
}

export function outagesOf(events: DrillEvent[], secondsOf: (event: DrillEvent) => number): MeasuredOutage[] {
  const outages: MeasuredOutage[] = [];
  for (const event of events) {
    const [flows, last] = [measured(event), outages.at(-1)];
    if (flows === false && last?.to !== null)
      outages.push({ from: Math.max(secondsOf(event), last?.to ?? 0), to: null });
    if (flows && last?.to === null) last.to = Math.max(secondsOf(event), last.from);
  }
  return outages;
}
