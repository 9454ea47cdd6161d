import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fullName } from '../../../kube/image.ts';
import { digest } from '../../../util/digest.ts';
import type { Progress } from '../../../util/progress.ts';
import type { Home } from '../../home.ts';
import { copyOut, exportImage, runInImage } from '../../images/helper.ts';
import { cachedImage, imageName, programLayer } from '../../images/images.ts';
import { type PulledRole, sourceOf } from '../../images/public.ts';
import type { EngineTools, Image } from '../../tools.ts';
import type { Disk } from '../machine.ts';
import { diskSeenBy, requireDiskSpace } from './disk.ts';
import { isPulled, pullImage } from './pull.ts';

type PodRole = Exclude<PulledRole, 'node'>;

/** The images of the host supply. Each is pulled on first use, after a check for free disk space. */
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

  /** The node image is pulled first, so its disk check also counts the app image and the cluster. */
  async pullNode(): Promise<void> {
    if (await isPulled(this.#tools, this.#nodeImage)) return;
    const needsApp = !existsSync(this.image('app').cacheFolder);
    await this.#checkDisks(needsApp ? ['node', 'app'] : ['node'], 1);
    await pullImage(this.#tools, { source: this.#nodeImage, role: 'node' }, this.#progress);
  }

  image(role: PodRole): Image {
    const [home, tools, source] = [this.#home, this.#tools, sourceOf(role)];
    const localName = role === 'editor' ? source : imageName(role, source);
    // The toolbox keeps its public name, so that a node can pull it. The exception is the tag `latest`, which the
    // kubelet would pull every time.
    const keepsName = role === 'terminal' || (role === 'toolbox' && !fullName(source).endsWith(':latest'));
    const name = keepsName ? source : localName;
    const pull = async () => {
      if (await isPulled(tools, source)) return;
      await this.#checkDisks([role], role === 'app' ? 1 : 0);
      await pullImage(tools, { source, role }, this.#progress);
    };
    const write = async (folder: string) => {
      await pull();
      if (role === 'editor') return copyOut(home, tools, source, join(folder, 'image.tar'), '/bin/busybox');
      await exportImage(home, tools, folder, { source, name: fullName(name), ...(await programLayer(role, folder)) });
    };
    return cachedImage(home, `${role}-${digest(localName, tools.architecture)}`, { name, pull, write });
  }

  #checkDisks(roles: PulledRole[], nodeCount: number): Promise<void> {
    return requireDiskSpace(this.#home, this.#tools, { roles, nodeCount }, () => this.#diskFromInside());
  }

  /** Measures the disk in a container of the node image. Returns undefined until that image is pulled. */
  async #diskFromInside(): Promise<Disk | undefined> {
    if (!(await isPulled(this.#tools, this.#nodeImage))) return undefined;
    return diskSeenBy((script) => runInImage(this.#home, this.#tools, this.#nodeImage, script));
  }
}
