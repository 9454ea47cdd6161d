/** The steps on a request's path, in order. */
export const hops = [
  'client',
  'dns',
  'ingress',
  'service',
  'endpoints',
  'network',
  'pod',
  'process',
  'storage',
] as const;

/** One step on a request's path. */
export type Hop = (typeof hops)[number];
