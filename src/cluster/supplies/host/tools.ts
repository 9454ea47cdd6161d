import { join } from 'node:path';
import { readRecord, writeRecord } from '../../../util/stored.ts';
import type { Home } from '../../home.ts';
import type { EngineTools } from '../../tools.ts';
import { rankOf } from '../../versions.ts';
import { architectureOf, type FoundEngine } from './engines.ts';
import { dockerConfigWithoutProxies, podmanProxyFlags } from './proxies.ts';

const file = (home: Home): string => join(home.state, 'host-engine.json');

/** The most recently used engine. An interrupted first run may have left a helper container there, but no cluster. */
export const lastEngine = (home: Home): EngineTools | undefined => readRecord(file(home));

/** Records the settings that let later commands connect to the same engine from any shell. */
export async function engineTools(home: Home, found: FoundEngine): Promise<EngineTools> {
  const own = found.info.host ? podmanSettings(found) : await dockerSettings(home, found);
  const tools: EngineTools = { supply: 'host', engine: found.path, architecture: architectureOf(found.info), ...own };
  await writeRecord(file(home), tools);
  return tools;
}

type Settings = Pick<EngineTools, 'env' | 'containerFlags'>;

const defined = (env: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? [[name, value]] : [])));

async function dockerSettings(home: Home, { context }: FoundEngine): Promise<Settings> {
  const { DOCKER_HOST } = process.env;
  return {
    env: defined({ DOCKER_HOST, DOCKER_CONTEXT: context, DOCKER_CONFIG: await dockerConfigWithoutProxies(home) }),
  };
}

function podmanSettings({ info }: FoundEngine): Settings {
  const { CONTAINER_HOST, CONTAINER_CONNECTION } = process.env;
  // kind reads the node's log. By default Podman writes it to the journal, which non-root users often cannot read.
  const flags = [
    '--log-driver=k8s-file',
    ...(rankOf(info.version?.Version ?? '') >= rankOf('4.0') ? podmanProxyFlags : []),
  ];
  return { env: defined({ CONTAINER_HOST, CONTAINER_CONNECTION }), containerFlags: flags };
}
