import { dirname } from 'node:path';
import { type RunOptions, run } from './run.ts';
import type { Tools } from './supply.ts';

export type Engine = Pick<Tools, 'engine' | 'env'>;

// kind copies these into the node, where a proxy on the host's loopback would swallow traffic inside the cluster.
const withoutProxies = Object.fromEntries(
  ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']
    .flatMap((name) => [name, name.toLowerCase()])
    .map((name) => [name, undefined]),
);

export function engine(tools: Engine, args: string[], options: RunOptions = {}): Promise<string> {
  return run(tools.engine, args, { ...options, env: tools.env });
}

export function kind(tools: Tools, args: string[], options: RunOptions = {}): Promise<string> {
  const env = {
    ...tools.env,
    ...withoutProxies,
    PATH: `${dirname(tools.engine)}:${process.env.PATH}`,
    KIND_EXPERIMENTAL_PROVIDER: tools.engine.endsWith('podman') ? 'podman' : 'docker',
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
