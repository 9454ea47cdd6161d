import { join } from 'node:path';
import type { Program } from '../../../api/params.ts';
import { cached } from '../../../util/cached.ts';
import type { Progress } from '../../../util/progress.ts';
import { engine, hasImage } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { defaultPath, type ImageConfig, type ImageParts, writeImage } from '../../images/archive.ts';
import { cachedImage, forPrograms, imageName, programLayer } from '../../images/images.ts';
import type { Image, ImageRole, Tools } from '../../tools.ts';
import { type KubernetesVersion, versionOf } from '../../versions.ts';
import { architecture } from '../machine.ts';
import type { Supply } from '../supply.ts';
import { build, describeBuild } from './build.ts';
import { daemonEnv, startDaemon } from './daemon.ts';
import { examine } from './examine.ts';
import { buildPrograms, fetchHelm, layersOf, programsId } from './programs.ts';
import { builtFolder, nodeEntrypoint, nodeOverrides, recipeId } from './recipe.ts';
import { baseImages, programImages } from './stand-ins.ts';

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

    const plainNodeImage = `localhost/faultdrill-node:${recipeId(version)}`;
    if (!(await hasImage(tools, plainNodeImage))) {
      const changes = [`ENTRYPOINT ${JSON.stringify(nodeEntrypoint)}`, 'ENV container=docker'].flatMap((line) => [
        '-c',
        line,
      ]);
      await progress.step('Importing the node image', () =>
        engine(tools, ['import', ...changes, join(built, 'node.tar'), plainNodeImage], { seconds: 600 }),
      );
    }
    const images = {
      app: image(home, version, 'app', baseImages.app.config),
      toolbox: image(home, version, 'toolbox', baseImages.toolbox.config),
      ingress: image(home, version, 'ingress', baseImages.ingress.config),
    };
    const terminal = image(home, version, 'terminal', baseImages.toolbox.config);
    // This node cannot pull images. Preload the terminal too, for game days that use this cluster as a shared cluster.
    const preloaded = [...Object.values(images), terminal];
    return {
      tools,
      kubernetes: version.minor,
      plainNodeImage,
      images: { ...images, ...forPrograms((program) => programImage(home, version, program, progress)) },
      helm: () => fetchHelm(home, progress),
      preloaded,
      terminal,
      warnings: () => [],
      ...nodeOverrides,
    };
  },
};

function image(home: Home, version: KubernetesVersion, role: ImageRole | 'terminal', config: ImageConfig): Image {
  const name = imageName(role, recipeId(version));
  const layers = [...(role === 'terminal' ? ['toolbox'] : []), role].map((each) => builtLayer(home, version, each));
  return cachedImage(home, name, { name, write: (folder) => write(folder, role, { name, layers, config }) });
}

function programImage(home: Home, version: KubernetesVersion, program: Program, progress: Progress): Image {
  const name = imageName(program, `${programsId} ${program === 'api' ? recipeId(version) : ''}`);
  const { config } = programImages[program];
  return cachedImage(home, name, {
    name,
    pull: async () => void (await buildPrograms(home, progress)),
    write: async (folder) =>
      write(folder, program, {
        name,
        layers: layersOf(program, builtFolder(home, version), await buildPrograms(home, progress)),
        config,
      }),
  });
}

const builtLayer = (home: Home, version: KubernetesVersion, name: string): string =>
  join(builtFolder(home, version), `${name}.tar`);

async function write(folder: string, role: string, { name, layers, config }: Omit<ImageParts, 'architecture'>) {
  const own = await programLayer(role, folder);
  await writeImage(join(folder, 'image.tar'), {
    name,
    architecture,
    layers: [...layers, ...own.layers],
    config: { ...config, ...own.config, Env: [...(config.Env ?? [defaultPath]), ...(own.config.Env ?? [])] },
  });
}
