export { callers } from './callers.ts';
export { clusterIp } from './cluster-ip.ts';
export { guard, stillWorks } from './combinators.ts';
export { visitCounter } from './counter.ts';
export { endpointSlice } from './endpoint-slice.ts';
export { ingress } from './ingress.ts';
export { nodePort } from './node-port.ts';
export type { Expected } from './replies.ts';
export type { Route } from './route.ts';
