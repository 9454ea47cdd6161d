// Requirements that several faults have. Each `require` function throws if the app does not meet its requirement.
import type { Verifier } from 'faultdrill';
import { type App, Manifests, type Role, requires, resolveTarget, sampleProgram, type WorkloadRef } from 'faultdrill';

/** A copy of the app's manifests, without any fault. */
export const healthyManifests = (app: App): Manifests => new Manifests(app.manifests, app.target);

const roleIn = (app: App, name?: string) => sampleProgram.roleOf(healthyManifests(app).container(name));

/** Requires the target to run the sample program in one of these roles. */
export function requireRole(app: App, ...roles: Role[]): void {
  requires(
    roles.some((role) => role === roleIn(app)),
    `the target to run the sample program as ${roles.join(' or ')}`,
  );
}

/** Returns the workload that calls the target. If roles are given, it must run the sample program in one of them. */
export function requireClient(app: App, ...roles: Role[]): WorkloadRef {
  const { clientRef } = resolveTarget(app);
  requires(clientRef, 'a workload that calls the target, named in `target.client`');
  const hasRole = roles.length === 0 || roles.some((role) => role === roleIn(app, clientRef.name));
  requires(hasRole, `${clientRef.name} to run the sample program as ${roles.join(' or ')}`);
  return clientRef;
}

/** The check, unless the app has one with its id. A mystery's app has them all, so its list of checks reveals nothing. */
export const unlessIn = ({ checks }: App, check: Verifier): Verifier[] =>
  checks.some(({ id }) => id === check.id) ? [] : [check];
