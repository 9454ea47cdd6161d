// What several faults need from an app. Each function throws if the app lacks it.
import { type App, Manifests, type Role, requires, resolveTarget, sampleProgram, type WorkloadRef } from 'faultdrill';

/** A copy of the app's manifests, without any fault. */
export const healthyManifests = (app: App): Manifests => new Manifests(app.manifests, app.target);

const roleIn = (app: App, name?: string) => sampleProgram.roleOf(healthyManifests(app).container(name));

/** For a fault that depends on the sample program's own settings. */
export function requireRole(app: App, ...roles: Role[]): void {
  requires(
    roles.some((role) => role === roleIn(app)),
    `the target to run the sample program as ${roles.join(' or ')}`,
  );
}

/** Returns the workload that calls the target. With roles, it must run the sample program in one of them. */
export function requireClient(app: App, ...roles: Role[]): WorkloadRef {
  const { clientRef } = resolveTarget(app);
  requires(clientRef, 'a workload that calls the target, named in `target.client`');
  const hasRole = roles.length === 0 || roles.some((role) => role === roleIn(app, clientRef.name));
  requires(hasRole, `${clientRef.name} to run the sample program as ${roles.join(' or ')}`);
  return clientRef;
}

/** The roles that listen on TCP, and take their address from variables. */
export const tcpRoles: Role[] = ['service', 'page', 'store'];
