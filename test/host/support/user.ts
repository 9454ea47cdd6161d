import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { imageSizes, overrideVariable } from '../../../src/cluster/images/public.ts';

export const proxyPassword = 'proxy-password';
export const proxy = `http://employee:${proxyPassword}@127.0.0.1:3128`;

export const imageAt = (digests, name, port = 5000) =>
  `registry.test:${port}/${name.replace('Alone', '')}@${digests[name]}`;

/** The environment of a user whose company has a proxy and a registry mirror. */
export function userEnv(digests) {
  // Override every image with a local copy, so that no command can try a public registry.
  const images = [...Object.keys(imageSizes), 'pod_terminal'].map((role) => [
    overrideVariable(role),
    imageAt(digests, role.replace('pod_', '')),
  ]);
  return {
    ...Object.fromEntries(images),
    ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, proxy])),
    FAULTDRILL_KIND_MIRROR: 'http://downloads.test:8000',
    FAULTDRILL_KUBECTL_MIRROR: 'http://downloads.test:8000',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
}

/** Copies the built checkout, so that `npm start` has nothing to install or build. */
export async function copyCheckout(to) {
  const names = 'package.json package-lock.json tsdown.config.ts scripts src scenarios verifiers dist node_modules';
  mkdirSync(to, { recursive: true });
  await execa({ cwd: fileURLToPath(new URL('../../..', import.meta.url)) })`cp -a ${names.split(' ')} ${to}`;
}
