import { existsSync } from 'node:fs';
import type { Home } from '../../home.ts';
import { imageSizes, type PulledRole } from '../../images/public.ts';
import { type Disk, diskOf } from '../machine.ts';
import { type EngineTools, type Finding, warning } from '../supply.ts';
import { type EngineInfo, engineInfo } from './engines.ts';
import { PullProblem } from './pull.ts';

/** A node copies the images of the control plane and unpacks them. */
const clusterMegabytes = 1200;

export const freeEngineDisk =
  'Free some space there; `docker system df` or `podman system df` shows what uses it. A virtual machine can also be given a larger disk.';

/** The disk that holds the engine's images. Docker does not tell how full it is when it is in a virtual machine. */
export async function engineDisk(info: EngineInfo): Promise<Disk | undefined> {
  const { DockerRootDir, OperatingSystem, DriverStatus, Containerd, store } = info;
  // With containerd's image store, the images are in containerd's folder wherever Docker's own has been moved.
  const usesSystemStore =
    String(DriverStatus).includes('io.containerd.snapshotter') &&
    Containerd?.Address === '/run/containerd/containerd.sock';
  const folders = [store?.graphRoot ?? DockerRootDir ?? [], usesSystemStore ? '/var/lib/containerd' : []].flat();
  if (process.platform === 'linux' && OperatingSystem !== 'Docker Desktop' && folders.some(existsSync)) {
    const disks = await Promise.all(folders.filter(existsSync).map(diskOf));
    return disks.sort((one, other) => one.freeBytes - other.freeBytes)[0];
  }
  if (!store?.graphRootAllocated) return undefined;
  return { name: "Podman's virtual machine", freeBytes: store.graphRootAllocated - (store.graphRootUsed ?? 0) };
}

/** A container sees the disk of the engine's virtual machine. */
export async function diskSeenBy(shell: (script: string) => Promise<string>): Promise<Disk> {
  const printed = await shell('df --block-size=1 --output=avail /');
  return { name: "The engine's virtual machine", freeBytes: Number(printed.trim().split('\n').at(-1)) };
}

/** What a pull and its archive add to each disk, in megabytes. A pod's image is also kept on the node, in two forms. */
function growthOf(role: PulledRole): { engine: number; cache: number } {
  const { download, unpacked } = imageSizes[role];
  if (role === 'node' || role === 'terminal') return { engine: download + unpacked, cache: 0 };
  return { engine: download + 3 * unpacked, cache: 2 * unpacked };
}

export interface Disks {
  engine?: Disk;
  cache: Disk;
}

export const disksOf = async (home: Home, engine?: Disk): Promise<Disks> => ({
  engine,
  cache: await diskOf(home.cache),
});

/** Whether there is room to pull these images, and to make a cluster if `withCluster` is set. */
export function judgeDisks({ engine, cache }: Disks, roles: PulledRole[], withCluster: boolean): Finding[] {
  const total = (part: 'engine' | 'cache') => roles.reduce((sum, role) => sum + growthOf(role)[part], 0);
  const forEngine = total('engine') + (withCluster ? clusterMegabytes : 0);
  const isOneDisk = engine?.device === cache.device;
  return [
    shortage(engine, forEngine + (isOneDisk ? total('cache') : 0), freeEngineDisk),
    isOneDisk ? [] : shortage(cache, total('cache'), 'Free some space, or set FAULTDRILL_CACHE to another disk.'),
  ].flat();
}

/** Stops a pull that would fill a disk. `fromInside` is asked where the engine does not tell how full its disk is. */
export async function refuseFullDisk(
  home: Home,
  tools: EngineTools,
  { roles, withCluster }: { roles: PulledRole[]; withCluster: boolean },
  fromInside: () => Promise<Disk | undefined>,
): Promise<void> {
  const disk = (await engineDisk(await engineInfo(tools))) ?? (await fromInside());
  const [short] = judgeDisks(await disksOf(home, disk), roles, withCluster);
  if (short) throw new PullProblem(short.what, short.cure ?? '');
}

function shortage(disk: Disk | undefined, megabytes: number, cure: string): Finding[] {
  if (!disk || disk.freeBytes >= megabytes * 1e6) return [];
  const [free, needed] = [disk.freeBytes / 1e9, megabytes / 1e3].map((size) => size.toFixed(1));
  return [
    warning(`${disk.name} has ${free} GB free, and the images and the cluster need about ${needed} GB there.`, cure),
  ];
}
