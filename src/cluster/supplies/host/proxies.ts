// Engines put the user's proxy, with its password, into each container that they create. That would send the cluster's
// own traffic to the proxy, and a commit would keep the password in an image.
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Engine, engine, proxyVariables } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { warmRepository } from '../../images/images.ts';

/**
 * Docker's client takes proxies from its config.json, and no flag turns that off. If that file has any, this returns a
 * configuration folder that reaches the same engines and has no config.json.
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

/** Podman takes proxies from its own environment, which on macOS is its virtual machine's, and from containers.conf. */
export const podmanProxyFlags = ['--http-proxy=false', ...proxyVariables.map((name) => `--unsetenv=${name}`)];

/** Removes the images that an earlier release made while a proxy was set. One that a container uses stays for now. */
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
