import type { Service } from '../../kube/objects.ts';

/** A wrong targetPort, either on the real Service or on its shadow copy. */
export interface Fault {
  /** The Service that gets the fault. */
  name: string;
  /** Prepares what the fault needs, and then breaks the Service. */
  inject(): Promise<void>;
  /** The reason why the fault has disappeared, or undefined if it is still in place. */
  lapse(): Promise<string | undefined>;
}

/** A port above Linux's ephemeral port range that neither the Service nor its pods use. */
export function closedPortFor({ spec }: Service, declared: number[]): number {
  const used = new Set([...declared, ...(spec.ports ?? []).map(({ targetPort }) => targetPort)]);
  let port = 64_999;
  while (used.has(port)) port -= 1;
  return port;
}
