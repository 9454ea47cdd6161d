import { Problem } from '../../../util/problem.ts';
import { onPath } from '../../../util/run.ts';
import type { Home } from '../../home.ts';
import { dropOlderArchives } from '../../images/images.ts';
import { nodeSourceOf, sourceOf } from '../../images/public.ts';
import { nodeQuirks } from '../embedded/recipe.ts';
import { sharedFindings } from '../machine.ts';
import { blocker, type Finding, ok, type Supply } from '../supply.ts';
import { disksOf, engineDisk, judgeDisks } from './disk.ts';
import { findEngine, memoryFindings } from './engines.ts';
import { HostImages } from './images.ts';
import { nameForKind, nodeImageFacts } from './node-image.ts';
import { ensureProgram, findProgram, type ProgramName } from './programs.ts';
import { removeImagesWithProxies } from './proxies.ts';
import { engineTools } from './tools.ts';

export const host: Supply = {
  name: 'host',
  async examine(home, kubernetes) {
    if (process.platform === 'win32')
      return [blocker('Windows itself is not supported.', 'Run faultdrill inside WSL2.')];
    const [{ found, findings }, ...programs] = await Promise.all([
      findEngine(),
      program(home, 'kind', kubernetes),
      program(home, 'kubectl', kubernetes),
    ]);
    const disks = await disksOf(home, found && (await engineDisk(found.info)));
    return [...findings, ...programs, ...judgeDisks(disks, ['node', 'app'], true), ...sharedFindings()];
  },
  async prepare(home, progress, wanted) {
    const { found } = await findEngine();
    if (!found) throw new Problem('The container engine has stopped answering.', 'Start it, then try again.');
    const engine = await engineTools(home, found);
    await Promise.all([dropOlderArchives(home), removeImagesWithProxies(engine)]);

    const nodeSource = nodeSourceOf(wanted);
    const all = new HostImages(home, engine, nodeSource, progress);
    await all.pullNode();
    const plainNodeImage = await nameForKind(engine, nodeSource);
    const { kubernetes, hasEditor, isEmbedded } = await nodeImageFacts(home, engine, wanted);
    const kind = await ensureProgram(home, 'kind', progress, kubernetes);
    const kubectl = await ensureProgram(home, 'kubectl', progress, kubernetes);

    const disks = await disksOf(home, await engineDisk(found.info));
    const images = { app: all.image('app'), toolbox: all.image('toolbox'), ingress: all.image('ingress') };
    return {
      tools: { ...engine, kind, kubectl },
      kubernetes,
      plainNodeImage,
      images,
      // A toolbox that has its public name can be loaded when a player first uses it.
      preloaded: images.toolbox.name === sourceOf('toolbox') ? [images.app] : [images.app, images.toolbox],
      terminal: all.image('terminal'),
      editor: hasEditor ? undefined : all.image('editor'),
      warnings: [...memoryFindings(found.info), ...judgeDisks(disks, [], true)],
      ...(isEmbedded && nodeQuirks),
    };
  },
};

async function program(home: Home, name: ProgramName, kubernetes?: string): Promise<Finding> {
  const path = await findProgram(home, name, kubernetes);
  if (path) return ok(`${name} is ${path}.`);
  if (onPath('curl')) return ok(`${name} will be downloaded: PATH has none of a suitable version.`);
  return blocker(
    `PATH has no suitable ${name}, and no curl to download it with.`,
    `Install curl, or a current ${name}.`,
  );
}
