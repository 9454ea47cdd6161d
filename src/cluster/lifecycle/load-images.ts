import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fullName } from '../../kube/image.ts';
import { summaryOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { type Cluster, nodeShell } from '../cluster.ts';
import { exportImage } from '../images/helper.ts';
import { removeArchive } from '../images/images.ts';
import { clusterFolder } from '../record.ts';
import { diskSeenBy, requireDiskSpace } from '../supplies/host/disk.ts';
import { type Pull, PullProblem, pullImage } from '../supplies/host/pull.ts';
import type { Image } from '../tools.ts';

/** Nodes that are running, though their cluster may not be ready. */
export type RunningNodes = Pick<Cluster, 'directory' | 'tools' | 'nodes' | 'plain'>;

const ctr = 'ctr --namespace k8s.io images';

/** The images that at least one node lacks. */
export async function missingOnNode<T extends { name: string }>({ nodes }: RunningNodes, images: T[]): Promise<T[]> {
  const lists = await Promise.all(nodes.map(({ run }) => run(`${ctr} list --quiet`)));
  return images.filter(({ name }) => lists.some((list) => !list.split('\n').includes(fullName(name))));
}

/** Loads the images that a node does not have yet. */
export async function loadImages(target: RunningNodes, images: Image[], progress: Progress): Promise<void> {
  const missing = await missingOnNode(target, images);
  await Promise.all(
    missing.map((image) => withArchive(target, image, progress, (archive) => importArchive(target, archive))),
  );
}

/**
 * Imports an archive into every node, and unpacks it for the node's snapshotter. `kind load` cannot do that:
 * - It imports every platform, also one whose layers are missing: https://github.com/kubernetes-sigs/kind/issues/3795
 * - Without --local, containerd 2 unpacks only for overlayfs, which ZFS and some rootless engines do not use:
 *   https://github.com/containerd/containerd/issues/11606
 */
export async function importArchive({ nodes, tools }: RunningNodes, inputFile: string, next?: string): Promise<void> {
  const snapshotter = `$(sed -n 's/.*snapshotter = "\\(.*\\)"/\\1/p' /etc/containerd/config.toml | head -n 1)`;
  const flags = `--local --platform linux/${tools.architecture} --snapshotter="${snapshotter}"`;
  await Promise.all(nodes.map(({ run }) => run(`${ctr} import ${flags} -`, { inputFile, seconds: 600, next })));
}

type UseArchive = (archive: string) => Promise<unknown>;

/** Calls `use` with the image's cached archive. If that fails, or the cluster is plain, uses a new archive instead. */
export async function withArchive(
  target: RunningNodes,
  image: Image,
  progress: Progress,
  use: UseArchive,
): Promise<void> {
  if (!target.plain) {
    try {
      return void (await use(await image.archive()));
    } catch (error) {
      if (error instanceof PullProblem) throw error;
      progress.note(`Continuing without the cached archive of ${image.name}. ${summaryOf(error)}`);
      await removeArchive(image);
    }
  }
  await withNewArchive(target, image.write, use);
}

async function withNewArchive({ directory }: RunningNodes, write: Image['write'], use: UseArchive): Promise<void> {
  const folder = await mkdtemp(join(clusterFolder(directory), 'image-'));
  try {
    await write(folder);
    await use(join(folder, 'image.tar'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Loads an image from the engine onto the node. The engine pulls the image first if necessary. */
export async function loadFromEngine(target: RunningNodes, pull: Pull, progress: Progress): Promise<void> {
  const [{ directory, tools }, { source, role }] = [target, pull];
  const node = nodeShell(directory, tools);
  if (tools.supply === 'host') {
    if (role) await requireDiskSpace(directory.home, tools, { roles: [role], nodeCount: 0 }, () => diskSeenBy(node));
    await pullImage(tools, pull, progress);
  }
  const write = (folder: string) => exportImage(directory.home, tools, folder, { source, name: fullName(source) });
  await withNewArchive(target, write, (archive) => importArchive(target, archive));
}
