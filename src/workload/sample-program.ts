// How to run the sample program and how to talk to it. No other folder knows its arguments or its protocol.
import type { Container, HealthProbe } from '../kube/objects.ts';
import type { Reply, Request } from '../traffic/request.ts';
import type { CallReport } from './call-report.ts';
import { workloadEntrypoint } from './mount.ts';
import { type EnvVars, portsOf as portsOfRole, type Role, roles } from './ports.ts';

type Images = { images: { app: string } };

/** The role that a container's arguments ask for. */
export const roleOf = ({ args }: Container): Role | undefined => roles.find((role) => role === args?.[0]);

/** Whether the container runs the sample program. Its image can also run other programs. */
export const runsIn = ({ images }: Images, container: Container): boolean =>
  container.image === images.app &&
  (container.command ?? workloadEntrypoint).join() === workloadEntrypoint.join() &&
  roleOf(container) !== undefined;

/** The ports that the container listens on, given its variables. */
export const portsOf = (container: Container, env: EnvVars): number[] => portsOfRole(roleOf(container) ?? '', env);

/** The port that a service listens on if it has this BUILD variable and no PORT. */
export const defaultPortOf = (build: string): number => portsOfRole('service', { BUILD: build })[0] ?? 0;

/** The fields that make a container run a role. */
export const run = (role: Role): Pick<Container, 'args'> => ({ args: [role] });

/** A small container that runs a role. */
export function container({ images }: Images, name: string, role: Role): Container {
  return { name, image: images.app, ...run(role), resources: { limits: { memory: '128Mi' } } };
}

/** An exec probe that asks the container over loopback. */
export function loopbackProbe(probed: Container): HealthProbe {
  const command = [...workloadEntrypoint, 'health', roleOf(probed) ?? 'service'];
  return { exec: { command }, periodSeconds: 2, timeoutSeconds: 5 };
}

/** A pattern for `pgrep -f` that finds the processes in these roles. */
export const processPattern = (...wanted: Role[]): string => `main.mjs (${wanted.join('|')})$`;

/** Every role that serves HTTP answers 200 here. */
export const healthPath = '/healthz';

/** Whether an HTTP role answers 404 at this path. These are the paths that probes often guess. */
export const isMissingPath = (path: string): boolean =>
  path !== healthPath && /^\/(health|ready|live|favicon)/.test(path);

/** A request to the part of a service that needs credentials. It carries the token, if one is given. */
export const apiRequest = (host: string, port: number, token?: string): Request => ({
  protocol: 'http',
  host,
  port,
  path: '/api',
  headers: token === undefined ? undefined : { 'x-token': token },
});

/** The same request, with a password. */
export const loginRequest = (host: string, port: number, password: string): Request => ({
  ...apiRequest(host, port),
  headers: { authorization: `Basic ${btoa(`app:${password}`)}` },
});

/** Asks a pod in the role `caller` to make one call. */
export const callRequest = (host: string): Request => ({
  protocol: 'http',
  host,
  port: 8080,
  path: '/call',
  timeoutMs: 12_000,
});

/** Reads the answer to `callRequest`. */
export const callReportIn = ({ body }: Reply): CallReport => JSON.parse(body ?? '');

/** The lines that write a value to a `store` or `collector`, and read it back. */
export const storeLines = (key: string, value: string) => ({ write: `SET ${key} ${value}`, read: `GET ${key}` });

/** The data file of the role `page`. */
export const pageData = (visits: number, entries: string[]): string => JSON.stringify({ visits, entries });

/** The count of visits that the role `page` shows. */
export const visitsIn = ({ body }: Reply): number => Number(/Visits: (\d+)/.exec(body ?? '')?.[1]);
