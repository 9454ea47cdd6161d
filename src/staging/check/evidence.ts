import { NotRun } from '../../probe/job.ts';
import type { ProtocolName } from '../../traffic/request.ts';
import { usualSeconds } from '../../workload/agent/messages.ts';
import type { PortPlan, SentRequest } from './plan.ts';
import { type PortState, readyEndpointsOf } from './snapshot.ts';

/** The state of one port before and after the requests, and their results. */
export interface PortEvidence extends Pick<PortPlan, 'how' | 'routes'> {
  before: PortState;
  results: SentRequest[] | NotRun;
  after: PortState;
  /** Whether the Service was reached in a sweep, and not by its name. */
  isSwept: boolean;
}

export const sentFor = (results: SentRequest[] | NotRun, ...purposes: SentRequest['purpose'][]): SentRequest[] =>
  results instanceof NotRun ? [] : results.filter((each) => purposes.includes(each.purpose));

/** What the port turned out to speak. */
export const spokenProtocol = ({ results }: PortEvidence): ProtocolName | undefined =>
  sentFor(results, 'service')[0]?.request.protocol;

/** A UDP timeout proves nothing, because many UDP servers never reply. */
const isUdpTimeout = ({ request, outcome }: SentRequest): boolean =>
  request.protocol === 'udp' && outcome === 'timed out';
export const failuresIn = (results: SentRequest[]): SentRequest[] =>
  results.filter((each) => !each.ok && !isUdpTimeout(each));

export const wasConnected = ({ outcome }: SentRequest): boolean =>
  !['refused', 'timed out', 'unreachable', 'name not resolved', 'not sent'].includes(outcome);

function describe({ outcome, status, isWrong, detail, request }: SentRequest): string {
  if (outcome === 'answered')
    return (
      [status && `HTTP ${status}`, isWrong && `an answer without /${request.body}/`].filter(Boolean).join(', ') ||
      outcome
    );
  if (outcome === 'timed out' && request.protocol === 'lookup') return 'name not resolved';
  if (outcome === 'timed out' && request.protocol !== 'udp')
    return `no connection in ${request.timeout ?? usualSeconds.connect} s`;
  if (outcome === 'no answer') return `no answer in ${request.timeout ?? usualSeconds.answer} s`;
  return outcome === 'another protocol' ? 'an answer in another protocol' : (detail ?? outcome);
}

export const describeOutcomes = (results: SentRequest[]): string => [...new Set(results.map(describe))].join(', ');

/** Whether pods came or went while the requests were sent. A pod that only stopped being Ready has not gone. */
export function wasRolling({ before, after }: PortEvidence): boolean {
  const known = new Set(readyEndpointsOf(before).map(({ address }) => address));
  return (
    leftAddresses({ before, after }).size > 0 || readyEndpointsOf(after).some(({ address }) => !known.has(address))
  );
}

function leftAddresses({ before, after }: Pick<PortEvidence, 'before' | 'after'>): Set<string> {
  const staying = new Set(after.snapshot.pods.map(({ metadata }) => metadata.uid));
  return new Set(
    before.endpoints.flatMap(({ pod, address }) => (pod && !staying.has(pod.metadata.uid) ? address : [])),
  );
}

/** The evidence without the requests that failed at a pod which has left since. */
export function withoutLeavers(evidence: PortEvidence): PortEvidence {
  const [{ results }, left] = [evidence, leftAddresses(evidence)];
  if (results instanceof NotRun) return evidence;
  return { ...evidence, results: results.filter(({ ok, request }) => ok || !left.has(request.host)) };
}
