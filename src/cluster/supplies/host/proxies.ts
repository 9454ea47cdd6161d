// Engines copy the user's proxy settings, including the password, into each container. Traffic inside the cluster would
// then go to the proxy, and `commit` would store the password in an image.
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { proxyVariables } from '../../engine.ts';
import type { Home } from '../../home.ts';

/**
 * The Docker client reads proxies from its config.json, and no flag turns that off. If the file has proxies, this
 * returns a configuration folder with the same contexts and certificates but no config.json.
 */
export async function dockerConfigWithoutProxies(home: Home): Promise<string | undefined> {
  const own = resolve(process.env.DOCKER_CONFIG || join(homedir(), '.docker'));
  if (!/"proxies"/i.test(await readFile(join(own, 'config.json'), 'utf8').catch(() => ''))) return undefined;
  const folder = join(home.state, 'docker-config');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of ['contexts', 'ca.pem', 'cert.pem', 'key.pem']) {
    await rm(join(folder, name), { recursive: true, force: true });
    if (existsSync(join(own, name))) await symlink(join(own, name), join(folder, name));
  }
  return folder;
}

/** Podman reads proxies from containers.conf and from its environment (on macOS, that of its virtual machine). */
export const podmanProxyFlags = ['--http-proxy=false', ...proxyVariables.map((name) => `--unsetenv=${name}`)];
