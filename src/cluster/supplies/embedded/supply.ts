import { join } from 'node:path';
import { cached } from '../../../util/cached.ts';
import { workloadEntrypoint, workloadEnv } from '../../../workload/mount.ts';
import { engine, hasImage } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { defaultPath, type ImageConfig, writeImage } from '../../images/archive.ts';
import { cachedImage, imageName, removeOldArchives, workloadLayer } from '../../images/images.ts';
import type { Image, ImageRole, Tools } from '../../tools.ts';
import { type KubernetesVersion, versionOf } from '../../versions.ts';
import { architecture } from '../machine.ts';
import type { Supply } from '../supply.ts';
import { build, describeBuild } from './build.ts';
import { daemonEnv, startDaemon } from './daemon.ts';
import { examine } from './examine.ts';
import { builtFolder, nodeEntrypoint, nodeOverrides, recipeId } from './recipe.ts';

export const embedded: Supply = {
  name: 'embedded',
  examine,
  async prepare(home, progress, kubernetes) {
    const version = versionOf(kubernetes);
    const built = await cached(builtFolder(home, version), async (draft) => {
      await progress.consent(describeBuild(home.cache, version));
      await build(draft, version, progress);
    });
    const bin = (name: string) => join(built, 'bin', name);
    const tools: Tools = {
      supply: 'embedded',
      engine: bin('docker'),
      architecture,
      kind: bin('kind'),
      kubectl: bin('kubectl'),
      env: daemonEnv(home),
    };
    await startDaemon(home, join(built, 'engine'), tools);
    await removeOldArchives(home);

    const plainNodeImage = `localhost/faultdrill-node:${recipeId(version)}`;
    if (!(await hasImage(tools, plainNodeImage))) {
      const changes = [`ENTRYPOINT ["${nodeEntrypoint}"]`, 'ENV container=docker'].flatMap((line) => ['-c', line]);
      await progress.step('Importing the node image', () =>
        engine(tools, ['import', ...changes, join(built, 'node.tar'), plainNodeImage], { seconds: 600 }),
      );
    }
    const images = {
      app: image(home, version, 'app', { Entrypoint: workloadEntrypoint, Env: [defaultPath, ...workloadEnv] }),
      toolbox: image(home, version, 'toolbox', { Cmd: ['bash'] }),
      ingress: image(home, version, 'ingress', { Entrypoint: ['traefik'] }),
    };
    const terminal = image(home, version, 'terminal', { Cmd: ['bash'] });
    // This node cannot pull images. Preload the terminal too, for game days that use this cluster as a shared cluster.
    const preloaded = [...Object.values(images), terminal];
    return {
      tools,
      kubernetes: version.minor,
      plainNodeImage,
      images,
      preloaded,
      terminal,
      warnings: [],
      ...nodeOverrides,
    };
  },
};

function image(home: Home, version: KubernetesVersion, role: ImageRole | 'terminal', config: ImageConfig): Image {
  const name = imageName(role, recipeId(version));
  const write = async (folder: string) => {
    const built = builtFolder(home, version);
    const layers = [join(built, `${role}.tar`)];
    if (role === 'terminal') layers.unshift(join(built, 'toolbox.tar'));
    if (role === 'app') layers.push(await workloadLayer(folder));
    await writeImage(join(folder, 'image.tar'), { name, architecture, layers, config });
  };
  return cachedImage(home, name, { name, write });
}
