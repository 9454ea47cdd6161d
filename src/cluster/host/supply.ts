import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Problem } from '../../kit/problem.ts';
import type { Progress } from '../../kit/progress.ts';
import { engine, hasImage } from '../engine.ts';
import type { Home } from '../home.ts';
import { cachedImage, imageName, programLayer, workloadEntrypoint } from '../images.ts';
import { sharedFindings } from '../machine.ts';
import { onPath } from '../run.ts';
import { blocker, type Finding, type Image, type ImageRole, ok, type Supply, type Tools } from '../supply.ts';
import { findEngine } from './engines.ts';
import { ensureProgram, findProgram, type ProgramName } from './programs.ts';

const publicImages = {
  node: 'docker.io/kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48',
  app: 'gcr.io/distroless/nodejs22-debian13:latest',
  toolbox: 'docker.io/nicolaka/netshoot:v0.14',
  ingress: 'docker.io/library/traefik:v3.7.1',
};

const override = (role: string): string => `FAULTDRILL_${role.toUpperCase()}_IMAGE`;
const sourceOf = (role: keyof typeof publicImages): string => process.env[override(role)] || publicImages[role];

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
    const derive = (role: ImageRole) => image(home, tools, role, progress);
    const images = { app: derive('app'), toolbox: derive('toolbox'), ingress: derive('ingress') };
    return { tools, nodeImage: sourceOf('node'), images };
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

async function pull(tools: Tools, role: keyof typeof publicImages, progress: Progress): Promise<void> {
  const source = sourceOf(role);
  if (await hasImage(tools, source)) return;
  const next = `Check that the engine reaches the registry, or set ${override(role)} to a copy that it can reach.`;
  await progress.step(`Pulling ${source.split('@')[0]}`, () =>
    engine(tools, ['pull', source], { seconds: 1800, next }),
  );
}

/**
 * Every image is derived locally by a commit, which leaves one platform. Loading a pulled multi-platform image fails
 * where Docker uses containerd's image store: https://github.com/kubernetes-sigs/kind/issues/3795
 */
function image(home: Home, tools: Tools, role: ImageRole, progress: Progress): Image {
  const name = imageName(role, sourceOf(role));
  const fill = async (draft: string) => {
    await pull(tools, role, progress);
    const container = `faultdrill-${home.id}-build-${randomUUID().slice(0, 8)}`;
    const change = role === 'app' ? ['--change', `ENTRYPOINT ${JSON.stringify(workloadEntrypoint)}`] : [];
    await engine(tools, ['create', '--name', container, sourceOf(role)]);
    try {
      // Archives travel as streams, so the engine need not see this machine's folders.
      if (role === 'app') await engine(tools, ['cp', '-', `${container}:/`], { inputFile: await programLayer(draft) });
      await engine(tools, ['commit', ...change, container, name], { seconds: 300 });
      await engine(tools, ['save', name], { outputFile: join(draft, 'image.tar'), seconds: 600 });
      await engine(tools, ['rmi', name]);
    } finally {
      await engine(tools, ['rm', '--volumes', container]);
    }
  };
  return { name, archive: () => cachedImage(home, name, fill) };
}
