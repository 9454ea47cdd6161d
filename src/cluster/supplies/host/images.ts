import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../../util/digest.ts';
import type { Progress } from '../../../util/progress.ts';
import { workloadEntrypoint } from '../../../workload/mount.ts';
import type { Home } from '../../home.ts';
import { copyOut, exportImage, runInImage } from '../../images/helper.ts';
import { cachedImage, fullName, imageName, programLayer } from '../../images/images.ts';
import { type PulledRole, sourceOf } from '../../images/public.ts';
import type { Disk } from '../machine.ts';
import type { EngineTools, Image } from '../supply.ts';
import { diskSeenBy, refuseFullDisk } from './disk.ts';
import { isPulled, pullImage } from './pull.ts';

type PodRole = Exclude<PulledRole, 'node'>;

/** The images of the host supply. None is pulled before it is asked for, and each pull checks the disk first. */
export class HostImages {
  readonly #home: Home;
  readonly #tools: EngineTools;
  readonly #nodeImage: string;
  readonly #progress: Progress;

  constructor(home: Home, tools: EngineTools, nodeImage: string, progress: Progress) {
    this.#home = home;
    this.#tools = tools;
    this.#nodeImage = nodeImage;
    this.#progress = progress;
  }

  /** The node image is the first pull, so its check counts all that every drill needs. */
  async pullNode(): Promise<void> {
    if (await isPulled(this.#tools, this.#nodeImage)) return;
    const needsApp = !existsSync(this.image('app').cacheFolder);
    await this.#checkDisks(needsApp ? ['node', 'app'] : ['node'], true);
    await pullImage(this.#tools, { source: this.#nodeImage, role: 'node' }, this.#progress);
  }

  image(role: PodRole): Image {
    const [home, tools, source] = [this.#home, this.#tools, sourceOf(role)];
    const localName = role === 'editor' ? source : imageName(role, source);
    // Under its public name, a node can pull the toolbox itself. The kubelet would always pull one that is tagged latest.
    const keepsName = role === 'terminal' || (role === 'toolbox' && !fullName(source).endsWith(':latest'));
    const name = keepsName ? source : localName;
    const pull = async () => {
      if (await isPulled(tools, source)) return;
      await this.#checkDisks([role], role === 'app');
      await pullImage(tools, { source, role }, this.#progress);
    };
    const write = async (folder: string) => {
      await pull();
      if (role === 'editor') return copyOut(home, tools, source, join(folder, 'image.tar'), '/bin/busybox');
      const program = role === 'app' && {
        layers: [await programLayer(folder)],
        config: { Entrypoint: workloadEntrypoint, Cmd: [] },
      };
      await exportImage(home, tools, folder, { source, name: fullName(name), ...program });
    };
    return cachedImage(home, `${role}-${digest(localName, tools.architecture)}`, { name, pull, write });
  }

  #checkDisks(roles: PulledRole[], withCluster: boolean): Promise<void> {
    return refuseFullDisk(this.#home, this.#tools, { roles, withCluster }, () => this.#diskFromInside());
  }

  /** There is no container to ask before the node image is pulled. */
  async #diskFromInside(): Promise<Disk | undefined> {
    if (!(await isPulled(this.#tools, this.#nodeImage))) return undefined;
    return diskSeenBy((script) => runInImage(this.#home, this.#tools, this.#nodeImage, script));
  }
}
