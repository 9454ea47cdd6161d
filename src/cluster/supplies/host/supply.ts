import { Problem } from '../../../util/problem.ts';
import { onPath } from '../../../util/run.ts';
import type { Home } from '../../home.ts';
import { forPrograms } from '../../images/images.ts';
import { nodeSourceOf, sourceOf } from '../../images/public.ts';
import { mostBuiltInNodes } from '../../sizes.ts';
import { nodeOverrides } from '../embedded/recipe.ts';
import { sharedFindings } from '../machine.ts';
import { blocker, type Finding, ok, type Supply } from '../supply.ts';
import { diskSpaceFindings, disksOf, engineDisk } from './disk.ts';
import { findEngine, memoryFindings } from './engines.ts';
import { firewallFindings } from './firewall.ts';
import { ensureHelm } from './helm.ts';
import { HostImages } from './images.ts';
import { nameForKind, nodeImageFacts } from './node-image.ts';
import { ensureProgram, findProgram, type ProgramName } from './programs.ts';
import { engineTools } from './tools.ts';

export const host: Supply = {
  name: 'host',
  async examine(home, kubernetes) {
    if (process.platform === 'win32')
      return [blocker('Native Windows is not supported.', 'Run faultdrill inside WSL2.')];
    const [{ found, findings }, ...programs] = await Promise.all([
      findEngine(),
      programFinding(home, 'kind', kubernetes),
      programFinding(home, 'kubectl', kubernetes),
    ]);
    const disks = await disksOf(home, found && (await engineDisk(found.info)));
    const firewall = found ? firewallFindings(found.info) : [];
    return [
      ...findings,
      ...firewall,
      ...programs,
      ...diskSpaceFindings(disks, ['node', 'app'], mostBuiltInNodes),
      ...sharedFindings(),
    ];
  },
  async prepare(home, progress, wanted) {
    const { found } = await findEngine();
    if (!found) throw new Problem('The container engine has stopped responding.', 'Start it, then try again.');
    const engine = await engineTools(home, found);

    const nodeSource = nodeSourceOf(wanted);
    const hostImages = new HostImages(home, engine, nodeSource, progress);
    await hostImages.pullNode();
    const plainNodeImage = await nameForKind(engine, nodeSource);
    const { kubernetes, hasEditor, isEmbedded } = await nodeImageFacts(home, engine, wanted);
    const kind = await ensureProgram(home, 'kind', progress, kubernetes);
    const kubectl = await ensureProgram(home, 'kubectl', progress, kubernetes);

    const disks = await disksOf(home, await engineDisk(found.info));
    const images = {
      app: hostImages.image('app'),
      toolbox: hostImages.image('toolbox'),
      ingress: hostImages.image('ingress'),
      ...forPrograms((program) => hostImages.image(program)),
    };
    return {
      tools: { ...engine, kind, kubectl },
      kubernetes,
      plainNodeImage,
      images,
      // A toolbox that has its public name can be loaded when a player first uses it.
      preloaded: images.toolbox.name === sourceOf('toolbox') ? [images.app] : [images.app, images.toolbox],
      terminal: hostImages.image('terminal'),
      helm: (target) => ensureHelm(home, progress, target === 'engine' ? `linux-${engine.architecture}` : undefined),
      editor: hasEditor ? undefined : hostImages.image('editor'),
      warnings: (nodeCount) => [
        ...memoryFindings(found.info, nodeCount),
        ...diskSpaceFindings(disks, [], nodeCount),
        ...(nodeCount > 1 ? firewallFindings(found.info) : []),
      ],
      ...(isEmbedded && nodeOverrides),
    };
  },
};

async function programFinding(home: Home, name: ProgramName, kubernetes?: string): Promise<Finding> {
  const path = await findProgram(home, name, kubernetes);
  if (path) return ok(`${name} is at ${path}.`);
  if (onPath('curl')) return ok(`${name} will be downloaded, because PATH has no compatible version.`);
  return blocker(
    `PATH has no compatible ${name}, and no curl to download it with.`,
    `Install curl, or a current ${name}.`,
  );
}
