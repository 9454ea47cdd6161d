import { join } from 'node:path';
import { workloadEntrypoint } from '../../kit/program.ts';
import { cached } from '../cached.ts';
import { engine, hasImage } from '../engine.ts';
import type { Home } from '../home.ts';
import { cachedImage, imageName, programLayer } from '../images.ts';
import type { Image, ImageRole, Supply, Tools } from '../supply.ts';
import { warmNodeImage } from '../warm/node-image.ts';
import { type ImageConfig, writeImage } from './archive.ts';
import { build, plan } from './build.ts';
import { daemonEnv, startDaemon } from './daemon.ts';
import { examine } from './examine.ts';
import { builtFolder, nodeEntrypoint, nodeQuirks, recipeId } from './recipe.ts';

export const embedded: Supply = {
  name: 'embedded',
  examine,
  async prepare(home, progress) {
    const built = await cached(builtFolder(home), async (draft) => {
      await progress.consent(plan(home.cache));
      await build(draft, progress);
    });
    const bin = (name: string) => join(built, 'bin', name);
    const tools: Tools = {
      supply: 'embedded',
      engine: bin('docker'),
      kind: bin('kind'),
      kubectl: bin('kubectl'),
      env: daemonEnv(home),
    };
    await startDaemon(home, join(built, 'engine'), tools);

    const plainNodeImage = `localhost/faultdrill-node:${recipeId()}`;
    if (!(await hasImage(tools, plainNodeImage))) {
      const changes = [`ENTRYPOINT ["${nodeEntrypoint}"]`, 'ENV container=docker'].flatMap((line) => ['-c', line]);
      await progress.step('Giving the node image to the engine', () =>
        engine(tools, ['import', ...changes, join(built, 'node.tar'), plainNodeImage], { seconds: 600 }),
      );
    }
    const images = {
      app: image(home, 'app', { Entrypoint: workloadEntrypoint }),
      toolbox: image(home, 'toolbox', { Cmd: ['bash'] }),
      ingress: image(home, 'ingress', { Entrypoint: ['traefik'] }),
    };
    const terminal = image(home, 'terminal', { Cmd: ['bash'] });
    // This node can pull nothing, so it carries the terminal too, for a game day in its namespaces.
    const nodeImage = await warmNodeImage(home, tools, plainNodeImage, [...Object.values(images), terminal], progress);
    return { tools, nodeImage, plainNodeImage, images, terminal, ...nodeQuirks };
  },
};

function image(home: Home, role: ImageRole | 'terminal', config: ImageConfig): Image {
  const name = imageName(role, recipeId());
  const fill = async (draft: string) => {
    const layers = [join(builtFolder(home), `${role}.tar`)];
    if (role === 'terminal') layers.unshift(join(builtFolder(home), 'toolbox.tar'));
    if (role === 'app') layers.push(await programLayer(draft));
    await writeImage(join(draft, 'image.tar'), name, layers, config);
  };
  return { name, archive: () => cachedImage(home, name, fill) };
}
