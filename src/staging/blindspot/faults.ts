// The faults of the matrix. Each is a change to a healthy shadow.
import type { RelayInput } from '../../workload/agent/messages.ts';
import type { Cause } from '../check/result.ts';

/** How a shadow differs from a healthy one. */
export interface ShadowShape {
  /** What each of its pods does. */
  pods?: RelayInput['behaviour'][];
  hasWrongPort?: boolean;
  hasWrongSelector?: boolean;
  isBlocked?: boolean;
  ingress?: 'right' | 'wrong';
}

export interface ShadowFault {
  id: string;
  /** It completes "Your gates miss …". */
  title: string;
  /** What `check` reports once the fault is in effect. */
  causes: Cause[];
  /** `protocols` are those that the Service's ports speak. A string is the reason why the fault does not fit. */
  shape(protocols: string[]): ShadowShape | string;
}

export const shadowFaults: ShadowFault[] = [
  {
    id: 'wrong-port',
    title: 'a targetPort where nothing listens',
    causes: ['port-mismatch'],
    shape: () => ({ hasWrongPort: true }),
  },
  {
    id: 'selector-typo',
    title: "a typo in the Service's selector",
    causes: ['no-endpoints'],
    shape: () => ({ hasWrongSelector: true }),
  },
  {
    id: 'one-bad-replica',
    title: 'one of three replicas that resets its connections',
    causes: ['partial'],
    shape: () => ({ pods: ['forward', 'forward', 'reset'] }),
  },
  {
    id: 'loopback-bind',
    title: 'an app that listens only on loopback',
    causes: ['not-listening'],
    shape: () => ({ pods: ['loopback'] }),
  },
  {
    id: 'hang',
    title: 'an app that accepts connections and never answers',
    causes: ['bad-response'],
    shape: () => ({ pods: ['hang'] }),
  },
  {
    id: '503',
    title: 'an app that answers every request with 503',
    causes: ['bad-response'],
    shape: (protocols) =>
      protocols.includes('http') ? { pods: ['unavailable'] } : 'No port of the Service speaks plain HTTP.',
  },
  {
    id: 'network-policy',
    title: 'a NetworkPolicy that blocks all callers',
    causes: ['network-path'],
    shape: () => ({ isBlocked: true }),
  },
  {
    id: 'ingress-backend',
    title: 'an Ingress that names a port which the Service lacks',
    causes: ['ingress-backend'],
    shape: () => ({ ingress: 'wrong' }),
  },
];
