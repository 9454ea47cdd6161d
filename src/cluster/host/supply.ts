import { join } from 'node:path';
import { Problem } from '../../kit/problem.ts';
import { workloadEntrypoint } from '../../kit/program.ts';
import type { Progress } from '../../kit/progress.ts';
import { deriveImage } from '../derive.ts';
import { nodeEntrypoint, nodeQuirks } from '../embedded/recipe.ts';
import { engine, hasImage } from '../engine.ts';
import type { Home } from '../home.ts';
import { cachedImage, imageName, programLayer } from '../images.ts';
import { sharedFindings } from '../machine.ts';
import { overrideOf, type PublicRole, sourceOf } from '../public-images.ts';
import { onPath } from '../run.ts';
import { blocker, type Finding, type Image, type ImageRole, ok, type Supply, type Tools } from '../supply.ts';
import { warmNodeImage } from '../warm/node-image.ts';
import { findEngine } from './engines.ts';
import { ensureProgram, findProgram, type ProgramName } from './programs.ts';

export const host: Supply = {
  name: 'host',
  async examine(home) {
    if (process.platform === 'win32')
      return [blocker('Windows itself is not supported.', 'Run faultdrill inside WSL2.')];
    const [found, ...programs] = await Promise.all([findEngine(), program(home, 'kind'), program(home, 'kubectl')]);
    return [...found.findings, ...programs, ...(await sharedFindings(home))];
  },
  async prepare(home, progress) {
    const { path } = await findEngine();
    if (!path) throw new Problem('The container engine has stopped answering.', 'Start it, then try again.');
    const tools: Tools = {
      supply: 'host',
      engine: path,
      kind: await ensureProgram(home, 'kind', progress),
      kubectl: await ensureProgram(home, 'kubectl', progress),
      // Later commands must reach this same engine, from whatever shell.
      env: process.env.DOCKER_HOST ? { DOCKER_HOST: process.env.DOCKER_HOST } : {},
    };
    await pull(tools, 'node', progress);
    const derive = (role: ImageRole | 'terminal') => image(home, tools, role, progress);
    const images = { app: derive('app'), toolbox: derive('toolbox'), ingress: derive('ingress') };
    const plainNodeImage = sourceOf('node');
    const nodeImage = await warmNodeImage(home, tools, plainNodeImage, Object.values(images), progress);
    // The override may be a node image that the embedded supply built.
    const entrypoint = await engine(tools, ['image', 'inspect', '--format', '{{.Config.Entrypoint}}', plainNodeImage]);
    return {
      tools,
      nodeImage,
      plainNodeImage,
      images,
      terminal: derive('terminal'),
      ...(entrypoint.includes(nodeEntrypoint) && nodeQuirks),
    };
  },
};

async function program(home: Home, name: ProgramName): Promise<Finding> {
  const path = await findProgram(home, name);
  if (path) return ok(`${name} is ${path}.`);
  if (onPath('curl')) return ok(`${name} will be downloaded: PATH has none of a suitable version.`);
  return blocker(
    `PATH has no suitable ${name}, and no curl to download it with.`,
    `Install curl, or a current ${name}.`,
  );
}

async function pull(tools: Tools, role: PublicRole, progress: Progress): Promise<void> {
  const source = sourceOf(role);
  if (await hasImage(tools, source)) return;
  const next = `Check that the engine reaches the registry, or set ${overrideOf(role)} to a copy that it can reach.`;
  await progress.step(`Pulling ${source.split('@')[0]}`, () =>
    engine(tools, ['pull', source], { seconds: 1800, next }),
  );
}

/**
 * Every image is derived locally by a commit, which leaves one platform. Loading a pulled multi-platform image fails
 * where Docker uses containerd's image store: https://github.com/kubernetes-sigs/kind/issues/3795
 */
function image(home: Home, tools: Tools, role: ImageRole | 'terminal', progress: Progress): Image {
  const name = imageName(role, sourceOf(role));
  const fill = async (draft: string) => {
    await pull(tools, role, progress);
    const program = role === 'app' && { layer: await programLayer(draft), entrypoint: workloadEntrypoint };
    await deriveImage(home, tools, { from: sourceOf(role), name, ...program });
    await engine(tools, ['save', name], { outputFile: join(draft, 'image.tar'), seconds: 600 });
    await engine(tools, ['rmi', name]);
  };
  return { name, archive: () => cachedImage(home, name, fill) };
}
