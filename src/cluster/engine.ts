import { basename, delimiter, dirname } from 'node:path';
import { type RunOptions, run } from '../util/run.ts';
import type { Tools } from './tools.ts';

export type Engine = Pick<Tools, 'engine' | 'env'>;

export const engineName = (tools: Engine): 'docker' | 'podman' =>
  basename(tools.engine) === 'podman' ? 'podman' : 'docker';

export const proxyVariables = ['HTTP_PROXY', 'HTTPS_PROXY', 'FTP_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [
  name,
  name.toLowerCase(),
]);

/** These variables could select a different engine or platform from the one that the cluster was created with. */
const engineOverrides = ['DOCKER_HOST', 'DOCKER_DEFAULT_PLATFORM'];

const unset = (names: string[]) => Object.fromEntries(names.map((name) => [name, undefined]));

/**
 * Unsets the proxy variables. kind and Podman would copy them into containers, and traffic inside the cluster would go
 * to the proxy.
 */
export const engineEnv = (tools: Engine): NodeJS.ProcessEnv => ({
  ...unset([...proxyVariables, ...engineOverrides]),
  ...tools.env,
});

/** The environment for a pull, which is the only command that needs the user's proxy and registry logins. */
export function pullEnv({ env: { DOCKER_CONFIG: _withoutLogins, ...env } }: Engine): NodeJS.ProcessEnv {
  return { ...unset(engineOverrides), ...env };
}

export function engine(tools: Engine, args: string[], options: RunOptions = {}): Promise<string> {
  return run(tools.engine, args, { ...options, env: engineEnv(tools) });
}

export function kind(tools: Tools, args: string[], options: RunOptions = {}): Promise<string> {
  const env = {
    ...engineEnv(tools),
    PATH: [dirname(tools.engine), process.env.PATH].join(delimiter),
    KIND_EXPERIMENTAL_PROVIDER: engineName(tools),
  };
  return run(tools.kind, args, { ...options, env });
}

export function hasImage(tools: Engine, name: string): Promise<boolean> {
  return engine(tools, ['image', 'inspect', name]).then(Boolean, () => false);
}

/** The names of all containers, running or not. */
export async function containers(tools: Engine): Promise<string[]> {
  return (await engine(tools, ['ps', '--all', '--format', '{{.Names}}'], { seconds: 15 })).split('\n').filter(Boolean);
}
