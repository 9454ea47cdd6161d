// Engines copy the user's proxy settings, including the password, into each container. Traffic inside the cluster would
// then go to the proxy, and `commit` would store the password in an image.
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Engine, engine, proxyVariables } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { warmRepository } from '../../images/images.ts';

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

/** Removes faultdrill's images that contain a proxy variable. Skips an image that a container is using. */
export async function removeImagesWithProxies(tools: Engine): Promise<void> {
  const clean = async (repository: string) => {
    const names = await engine(tools, ['images', '--format', '{{.Repository}}:{{.Tag}}', repository]);
    for (const name of names.split('\n').filter((each) => each.startsWith(`${repository}:`))) {
      const variables = await engine(tools, ['image', 'inspect', '--format', '{{json .Config.Env}}', name]);
      if (/"(https?|ftp|all)_proxy=[^"]/i.test(variables)) await engine(tools, ['rmi', name]).catch(() => {});
    }
  };
  await Promise.allSettled([warmRepository, 'localhost/terminal'].map(clean));
}
