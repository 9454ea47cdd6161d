import { outcomeOf } from '../../workload/traffic.ts';
import type { SentRequest } from './plan.ts';
import type { PortState } from './snapshot.ts';

/** The state of one port before and after the requests, and their results. */
export interface PortEvidence {
  before: PortState;
  /** A string is the reason why no request was sent. */
  results: SentRequest[] | string;
  after: PortState;
}

export const sentFor = (results: SentRequest[] | string, purpose: SentRequest['purpose']): SentRequest[] =>
  typeof results === 'string' ? [] : results.filter((each) => each.purpose === purpose);

/** A UDP timeout proves nothing, because many UDP servers never reply. */
const isUdpTimeout = ({ request, outcome }: SentRequest): boolean => request.type === 'udp' && outcome === 'timed out';
export const failuresIn = (results: SentRequest[]): SentRequest[] =>
  results.filter((each) => !each.ok && !isUdpTimeout(each));
export const describeOutcomes = (results: SentRequest[]): string => [...new Set(results.map(outcomeOf))].join(', ');
