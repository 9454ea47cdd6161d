// A pool is a named set of scenarios whose faults a mystery draws from. The built-in pools are v1, v2 and so on, and each
// contains the ones before it. A pool with any other name is a user's, and contains v1 too.
import type { Scenario } from '../api/scenario.ts';

export const defaultPool = 'v1';

/**
 * A seed picks positions in one of these lists. So a list must never change, or the seed would give another drill.
 * Add a pool here when it is released, in the order that `poolOrder` gives for it.
 */
export const releasedPools: Record<string, string[]> = {
  v1: `mutating-policy dead-webhook quota-init-container service-link-collision finished-container crashing-backend
    wrong-readiness-probe label-typo missing-named-port hidden-port loopback-bind ipv6-only-bind dropped-packets
    selector-too-wide rbac-wrong-namespace broken-cluster-dns srv-as-port secret-newline`.split(/\s+/),
  v2: `broken-cluster-dns crashing-backend dead-webhook default-deny dns-policy dropped-packets finished-container
    hidden-port ipv6-only-bind label-typo loopback-bind missing-config-key missing-named-port mutating-policy
    policy-service-port quota-init-container rbac-wrong-namespace requests-too-large secret-newline selector-too-wide
    service-link-collision srv-as-port wrong-command wrong-readiness-probe`.split(/\s+/),
};

export const isBuiltInPool = (name: string): boolean => /^v\d+$/.test(name);
const numberOf = (name: string): number => (isBuiltInPool(name) ? Number(name.slice(1)) : 1);

export const poolNames = (scenarios: Scenario[]): string[] => [
  ...new Set([...Object.keys(releasedPools), ...scenarios.flatMap(({ mystery }) => mystery?.pool ?? []).sort()]),
];

/** The ids in a pool, in the order that a seed shuffles. */
export function poolOrder(name: string, scenarios: Scenario[]): string[] {
  if (Object.hasOwn(releasedPools, name)) return releasedPools[name] ?? [];
  const isIncluded = (pool: string) => pool === name || (isBuiltInPool(pool) && numberOf(pool) <= numberOf(name));
  return scenarios.flatMap(({ id, mystery }) => (mystery && isIncluded(mystery.pool) ? id : [])).sort();
}
